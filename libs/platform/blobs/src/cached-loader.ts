import type { Ref, TaskContext } from "@metafactor/task";
import { LRUCache } from "lru-cache";
import type { BlobStore } from "./blob-store";
import { loadValueWithSize } from "./values";

/** Creates a loader with an LRU cache of `maxBytes`. Concurrent loads of one blob share a read. */
export function createCachedLoader(store: BlobStore, maxBytes: number): TaskContext["load"] {
  const cache = new LRUCache<string, { value: unknown; bytes: number }>({
    maxSize: maxBytes,
    sizeCalculation: ({ bytes }) => bytes,
    fetchMethod: (hash) => loadValueWithSize(store, hash),
    // Otherwise a pending load is rejected when its entry is evicted.
    ignoreFetchAbort: true,
  });
  return async <T>(ref: Ref<T>) => (await cache.forceFetch(ref.blob)).value as T;
}
