import type { QueryName, QueryRequest } from "@metafactor/api";
import { useEffect, useState } from "preact/hooks";
import { sendQuery } from "./client";

/** The state of a request, which is pending if neither `value` nor `error` is set. */
export interface LoadState<T> {
  value?: T;
  error?: unknown;
  reload: () => void;
}

/** An LRU cache, so that a revisited page renders at its previous height while it is revalidated. */
const cache = new Map<string, unknown>();
const MAX_CACHE_SIZE = 60;

export const clearResponseCache = () => cache.clear();

/** `key` identifies the request in the cache. While `isLive(value)` is true, `load` is polled every 2 s. */
export function useLoad<T>(
  key: string,
  load: () => Promise<T>,
  isLive?: (value: T) => boolean,
): LoadState<T> {
  const [result, setResult] = useState<{ key: string; value?: T; error?: unknown }>();
  const [attempt, setAttempt] = useState(0);
  const refetch = () => setAttempt((count) => count + 1);

  useEffect(() => {
    let isCurrent = true;
    let timer: number | undefined;
    load().then(
      (value) => {
        if (!isCurrent) return;
        cache.delete(key);
        if (cache.set(key, value).size > MAX_CACHE_SIZE) cache.delete(cache.keys().next().value!);
        setResult({ key, value });
        if (isLive?.(value)) timer = window.setInterval(() => document.hidden || refetch(), 2000);
      },
      (error: unknown) => {
        cache.delete(key);
        if (isCurrent) setResult({ key, error });
      },
    );
    return () => {
      isCurrent = false;
      clearInterval(timer);
    };
  }, [key, attempt]);

  function reload(): void {
    setResult(undefined);
    refetch();
  }
  return {
    ...(result?.key === key ? result : { value: cache.get(key) as T | undefined }),
    reload,
  };
}

export function useQuery<Name extends QueryName>(name: Name, request: QueryRequest<Name>) {
  return useLoad(JSON.stringify([name, request]), () => sendQuery(name, request));
}
