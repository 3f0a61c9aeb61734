import { resolve } from "node:path";
import type { FinishedRun } from "@metafactor/api";
import { isMissingBlobError } from "@metafactor/blobs";
import { MetafactorError, parseOptions } from "@metafactor/errors";
import { type AnalysisOutput, REPORT_PATH } from "@metafactor/pipeline";
import type { Workspace } from "@metafactor/workspace";
import { z } from "zod";
import {
  type AnalysisSource,
  openAnalysis,
  uploadAnalysis,
  usesStoredStudies,
} from "../files/analysis-file";
import {
  readPreviousResults,
  removeStaleResults,
  computeSha256,
  SUMMARY_PATH,
} from "../files/stale-results";
import { requireWritableDirectory, writeFiles } from "../files/write-files";
import type { Execution } from "./execution";
import { seedOptionShape } from "./options";
import { loadResultFiles, requireWorkspace, createStudyFinder, withWorkspace } from "./connection";

export const runOptionsSchema = z.strictObject({
  seed: seedOptionShape.seed.unwrap().optional().describe("Replaces the analysis file's seed"),
  out: z.string().min(1).default("results"),
  workspace: z.string().min(1).default(".metafactor"),
  server: z.string().min(1).optional(),
});

export type RunOptions = z.input<typeof runOptionsSchema>;
/** The content of `summary.json`, and the path of the report. */
export type RunResult = ReturnType<typeof createSummary> & { report: string };

/** Runs a whole analysis, reusing finished tasks, and writes its results into `out`. */
export async function run(
  source: AnalysisSource,
  options: RunOptions = {},
  execution: Execution & { onSubmitted?: (runId: string) => void } = {},
): Promise<RunResult> {
  const { seed, out, ...location } = parseOptions(runOptionsSchema, options);
  const connection = { ...location, execution };
  await requireWritableDirectory(out);
  const parsed = await openAnalysis(source, execution.signal);
  if (usesStoredStudies(parsed)) requireWorkspace(connection);

  let runId: string | undefined;
  const onSubmitted = (id: string) => {
    runId = id;
    execution.onSubmitted?.(id);
  };
  const compute = async (workspace: Workspace) => {
    const { analysis, paths } = await uploadAnalysis(
      parsed,
      workspace,
      createStudyFinder(workspace),
    );
    const input = { ...analysis, seed: seed ?? analysis.seed };
    const finished = await workspace.runWorkflow<AnalysisOutput>("analysis", input, {
      ...execution,
      onSubmitted,
    });
    const files = await loadResultFiles(workspace, finished.result.files);
    return { analysis, paths, finished, files };
  };
  return withWorkspace(connection, async (workspace) => {
    // Retry once if an uploaded blob is missing, as after another run's deletion. Only the client can
    // upload it again.
    const { analysis, paths, finished, files } = await compute(workspace).catch(async (error) => {
      // Throws if this run was deleted, whose files must not be uploaded again.
      if (runId && error instanceof MetafactorError && error.code === "not-found") {
        await workspace.withApi((api) => api.listRuns({ runId }));
      }
      if (isMissingBlobError(error)) return compute(workspace);
      throw error;
    });

    const summary = createSummary(analysis.name, finished, files);
    const stale = (await readPreviousResults(out)).filter(
      (earlier) => !files.some(({ path }) => path === earlier.path),
    );
    const text = `${JSON.stringify(summary, null, 2)}\n`;
    execution.signal?.throwIfAborted();
    await writeFiles(out, [...files, { path: SUMMARY_PATH, text }], paths);
    const warnings = [...summary.warnings, ...(await removeStaleResults(out, stale))];
    return { ...summary, warnings, report: resolve(out, REPORT_PATH) };
  });
}

function createSummary(
  name: string,
  { runId, result, progress }: FinishedRun<AnalysisOutput>,
  files: { path: string; text: Uint8Array }[],
) {
  const roundToMilliseconds = (seconds: number) => Math.round(seconds * 1000) / 1000;
  return {
    name,
    runId,
    results: result.headlines,
    warnings: result.warnings,
    ...result.provenance,
    tasks: { computed: progress.computed, reused: progress.reused },
    stages: progress.stages.map(({ name, finished, reused, wallSeconds, taskSeconds }) => ({
      name,
      computed: finished - reused,
      reused,
      wallSeconds: roundToMilliseconds(wallSeconds),
      taskSeconds: roundToMilliseconds(taskSeconds),
    })),
    files: files.map(({ path, text }) => ({ path, sha256: computeSha256(text) })),
  };
}
