import { type Analysis, analysisSchema } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import type { Workflow } from "@metafactor/records";
import { withStage } from "@metafactor/task";
import { runAnalysisStages } from "./analysis-stages";
import { writeModelFiles } from "./outputs/model-file";
import { REPORT_PATH } from "./outputs/paths";
import { writePoeFiles } from "./outputs/tables/poe-file";
import { collectProvenance } from "./outputs/provenance";
import { buildRecordsTask } from "./outputs/records/records";
import { reportFileTask } from "./outputs/report/report-file";
import { summarizeTask } from "./outputs/report/summary";
import { tableFilesTask } from "./outputs/tables/table-files";
import type { AnalysisOutput } from "./types";

/** From a submitted analysis to its result files. `version` is the release that the report names. */
export function createAnalysisWorkflow(version: string): Workflow<AnalysisOutput> {
  return async (run, input) => {
    const analysis = parseAnalysis(input);
    const [findings, provenance] = await Promise.all([
      runAnalysisStages(run, analysis),
      collectProvenance(run, analysis, version),
    ]);

    const write = withStage(run, "results");
    const { name } = analysis;
    const [report, tables, models, poe, summary, records] = await Promise.all([
      write(reportFileTask, { name, findings, provenance }),
      write(tableFilesTask, findings),
      writeModelFiles(write, analysis, findings),
      findings.meta ? writePoeFiles(write, findings.meta) : [],
      write(summarizeTask, findings),
      write(buildRecordsTask, { findings, definitions: analysis.studies }),
    ]);
    const files = [...tables, ...poe, ...models, { path: REPORT_PATH, content: report }];
    const definedStudies = analysis.studies
      .map(({ name }) => name)
      .filter((name) => !analysis.reusedStudies?.includes(name));
    return { result: { files, provenance, definedStudies, ...summary }, records };
  };
}

function parseAnalysis(input: unknown): Analysis {
  const { data, error } = analysisSchema.safeParse(input);
  if (data) return data;
  throw createInputError(
    ...error.issues.slice(0, 20).map(({ path, message }) => ({
      message: `The submitted analysis is not valid at ${path.join(".") || "its top"}: ${message}`,
    })),
  );
}
