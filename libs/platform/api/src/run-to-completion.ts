import type { Api, RunProgress, RunSubmission } from "./api";

export interface RunOptions {
  /**
   * Called once the server has accepted the run, after which `runId` can be cancelled or queried.
   */
  onSubmitted?: (runId: string) => void;
  onProgress?: (progress: RunProgress) => void;
  /** Cancels the run, which then throws an error with the code `cancelled`. */
  signal?: AbortSignal;
}

export interface FinishedRun<Result> {
  runId: string;
  result: Result;
  progress: RunProgress;
}

/** Submits a run, reports its progress and returns its result. */
export async function runToCompletion<Result>(
  api: Api,
  submission: RunSubmission,
  { onSubmitted, onProgress, signal }: RunOptions = {},
): Promise<FinishedRun<Result>> {
  const { runId } = submission;
  // A connection error is ignored here, because `api.watch` also throws it.
  const cancel = () => void api.cancel(runId).catch(() => {});
  let progress: RunProgress = { stages: [], computed: 0, reused: 0 };

  await api.submit(submission);
  onSubmitted?.(runId);
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  try {
    for await (progress of api.watch(runId)) onProgress?.(progress);
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
  return { runId, result: (await api.result(runId)) as Result, progress };
}
