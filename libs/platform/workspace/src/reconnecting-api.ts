import { type Api, createQueryClient } from "@metafactor/api";
import type { Workspace } from "./client";

/**
 * Creates an `Api` for a server to expose, which reconnects whenever the workspace's owner changes.
 */
export function createReconnectingApi({ withApi }: Pick<Workspace, "withApi">): Api {
  /** Retries a stream until its first item. After that, only the consumer knows where to resume. */
  async function* stream<Item>(open: (api: Api) => AsyncIterable<Item>): AsyncGenerator<Item> {
    const [items, initial] = await withApi(async (api) => {
      const items = open(api)[Symbol.asyncIterator]();
      return [items, await items.next()] as const;
    });
    try {
      for (let next = initial; !next.done; next = await items.next()) yield next.value;
    } finally {
      await items.return?.();
    }
  }

  /** The unfinished runs submitted through this API. Each is resubmitted to the next owner. */
  const activeRuns = new Map<string, Promise<unknown>>();

  return {
    blobs: {
      has: (hash) => withApi((api) => api.blobs.has(hash)),
      read: (hash) => stream((api) => api.blobs.read(hash)),
      async write(hash, chunks) {
        // `chunks` can be iterated only once, so the write itself is not retried.
        const api = await withApi((api) => api.version().then(() => api));
        await api.blobs.write(hash, chunks);
      },
      deleteIfCorrupt: (hash) => withApi((api) => api.blobs.deleteIfCorrupt(hash)),
    },
    queries: createQueryClient((name, request) =>
      withApi<unknown>((api) => api.queries[name](request)),
    ),
    version: () => withApi((api) => api.version()),

    async submit(submission) {
      const { runId } = submission;
      const initial = await withApi((api) => api.submit(submission).then(() => api));
      if (activeRuns.has(runId)) return;
      const ended = withApi(async (api) => {
        if (api !== initial) await api.submit(submission);
        await api.result(runId);
      });
      // The failure is ignored here, because `result` reports it to the client.
      activeRuns.set(
        runId,
        ended.catch(() => {}).finally(() => activeRuns.delete(runId)),
      );
    },
    watch: (runId, signal) => stream((api) => api.watch(runId, signal)),
    result: (runId, signal) => withApi((api) => api.result(runId, signal)),
    cancel: (runId) => withApi((api) => api.cancel(runId)),
    listRuns: (query) => withApi((api) => api.listRuns(query)),
    backlog: () => withApi((api) => api.backlog()),
    deleteRun: (runId) => withApi((api) => api.deleteRun(runId)),
    deleteUnused: () => withApi((api) => api.deleteUnused()),
  };
}
