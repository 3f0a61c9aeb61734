import type { Problem } from "@metafactor/errors";
import { getOutcomeType, getUserCodedEvents } from "@metafactor/evaluation";
import { createRange, computeSum } from "@metafactor/matrix";
import { getMinSampleCount } from "@metafactor/normalize";
import { defineTask, type TaskContext } from "@metafactor/task";
import { excludeFeatureColumns, findClinicalRows } from "../expression/clinical-features";
import {
  describeSamples,
  getSampleVariables,
  type SampleMetadata,
  type SampleSettings,
} from "../samples/describe-samples";
import { DiagnosticCollector, type DiagnosticMessages } from "../diagnostics/diagnostics";
import { loadExpression, type ParsedStudy, type StoredExpression } from "./parse-study";
import { ProblemCollector } from "../diagnostics/problems";
import type { PreparedStudy, StudySummary } from "../types";

interface ResolveInput {
  expression: StoredExpression;
  tables?: ParsedStudy["tables"];
  settings: SampleSettings;
}

type SampleData = Pick<
  PreparedStudy,
  | "design"
  | "outcomes"
  | "covariates"
  | "columns"
  | "normals"
  | "repeats"
  | "strata"
  | "clinical"
  | "covariateTable"
>;

interface ResolvedSamples {
  /** Indices of the rows that are clinical variables. Absent if every row is one. */
  excludedRows?: number[];
  /** Absent if the sample tables or `settings` are invalid. */
  samples?: {
    /** Indices of the samples that the study does not keep. */
    excludedColumns: number[];
    /** The number of samples in which the count filter requires a gene to be expressed. */
    minSampleCount: number;
    outcome: StudySummary["outcome"];
    data: SampleData;
  };
  diagnostics: DiagnosticMessages;
  problems: Problem[];
}

/**
 * Applies the design, covariates, strata and other `settings` to the sample tables. The settings
 * affect the expression matrix only through `excludedRows`, `excludedColumns` and `minSampleCount`.
 */
export const resolveSamplesTask = defineTask<ResolveInput, ResolvedSamples>({
  kind: "ingest.samples",
  service: "ingest",
  async run({ settings, ...input }, { load, save }) {
    const [notes, problems] = [new DiagnosticCollector(), new ProblemCollector()];
    const expression = await loadExpression(input.expression, load);
    const tables = input.tables && (await load(input.tables));
    const { rowIds, columnIds } = expression.matrix;
    const excludedRows = problems.runCheck(() =>
      findClinicalRows(
        expression,
        notes,
        tables && getSampleVariables(columnIds, tables, settings),
      ),
    );
    const metadata =
      excludedRows &&
      tables &&
      problems.runCheck(() => describeSamples(columnIds, tables, settings, notes));
    const result = { excludedRows, diagnostics: { ...notes }, problems: problems.items };
    if (!metadata) return result;

    const { samples, design, outcomes } = metadata;
    const [retainedIds, excluded] = [new Set(samples), new Set(excludedRows)];
    const featureIds = rowIds.filter((_, row) => !excluded.has(row));
    return {
      ...result,
      samples: {
        excludedColumns: createRange(columnIds.length).filter(
          (column) => !retainedIds.has(columnIds[column]),
        ),
        minSampleCount: getMinSampleCount(samples.length, design?.matrix),
        outcome: outcomes && {
          known: outcomes.samples.length,
          events: computeSum(getUserCodedEvents(outcomes.events, outcomes)),
          ...(getOutcomeType(outcomes) !== "survival" && { isBinary: true }),
        },
        data: await saveSampleData(metadata, featureIds, save),
      },
    };
  },
});

async function saveSampleData(
  {
    design,
    outcomes,
    covariates,
    columns,
    normals,
    repeats,
    strata,
    clinical,
    covariateTable,
  }: SampleMetadata,
  featureIds: string[],
  save: TaskContext["save"],
): Promise<SampleData> {
  return {
    design: design && {
      matrix: await save(design.matrix),
      terms: design.terms,
      groups: await save(design.groups),
    },
    outcomes: outcomes && (await save(outcomes)),
    covariates: covariates && (await save(covariates)),
    columns: await save(excludeFeatureColumns(columns, featureIds)),
    normals,
    repeats,
    strata: strata && (await save(strata)),
    clinical: clinical && (await save(clinical)),
    covariateTable: covariateTable && (await save(covariateTable)),
  };
}
