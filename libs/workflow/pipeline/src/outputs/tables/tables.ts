// Tables that `run` and the single steps both write.
import type { FactorFit } from "@metafactor/factor";
import { type Cell, writeMatrix, writeTable } from "@metafactor/formats";
import type { RatioEstimate } from "@metafactor/inference";
import { transpose } from "@metafactor/matrix";
import type { RegressionFit } from "@metafactor/regression";
import type { ModelAverage } from "@metafactor/survival";
import type { TaskContext } from "@metafactor/task";
import type { ResultFile, RiskSummary } from "../../types";

export interface TableFile {
  path: string;
  text: Iterable<string>;
}

export function encodeText(text: Iterable<string>): Uint8Array {
  return new TextEncoder().encode([...text].join(""));
}

/** `header` has the column names, separated by spaces. */
export function createTable(path: string, header: string, rows: Cell[][]): TableFile {
  return { path, text: writeTable(header.split(" "), rows) };
}

export function getRatioCells(ratio?: RatioEstimate | null): Cell[] {
  return [ratio?.ratio, ratio?.lower, ratio?.upper, ratio?.pValue];
}

export function prefixPaths(directory: string, tables: TableFile[]): TableFile[] {
  return tables.map(({ path, text }) => ({ path: `${directory}/${path}`, text }));
}

export function saveTables(tables: TableFile[], save: TaskContext["save"]): Promise<ResultFile[]> {
  return Promise.all(
    tables.map(async ({ path, text }) => ({ path, content: await save(encodeText(text)) })),
  );
}

export function createRegressionTables(
  fit: Pick<RegressionFit, "probability" | "effect">,
): TableFile[] {
  return [
    { path: "probability.tsv", text: writeMatrix(fit.probability, "feature") },
    { path: "effect.tsv", text: writeMatrix(fit.effect, "feature") },
  ];
}

export function createFactorTables(fit: FactorFit): TableFile[] {
  const noise = fit.loadings.rowIds.map((id, row) => [id, fit.noiseVariance[row]]);
  const factors = fit.factors.map(
    ({ name, founder, size, anchorCorrelation, stability, label }) => [
      name,
      founder,
      size,
      anchorCorrelation,
      stability,
      label,
    ],
  );
  return [
    { path: "scores.tsv", text: writeMatrix(transpose(fit.scores), "sample") },
    { path: "loadings.tsv", text: writeMatrix(fit.loadings, "feature") },
    { path: "probability.tsv", text: writeMatrix(fit.probability, "feature") },
    createTable("noise.tsv", "feature noise_variance", noise),
    createTable("factors.tsv", "factor founder size anchor_correlation stability label", factors),
  ];
}

export function createSurvivalTables(
  { covariates, models }: ModelAverage,
  prefix = "",
): TableFile[] {
  const inclusion = covariates.map(({ name, inclusionProbability }) => [
    name,
    inclusionProbability,
  ]);
  // Quoted as in a CSV file, so that a comma in a name does not split it.
  const listed = covariates.map(({ name }) =>
    /[",]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name,
  );
  const ranked = models.map((model) => [
    model.logScore,
    model.covariates.map((index) => listed[index]).join(","),
  ]);
  return [
    createTable(`${prefix}inclusion.tsv`, "covariate probability", inclusion),
    createTable(`${prefix}models.tsv`, "log_score covariates", ranked),
  ];
}

/** As `createTable`, with columns of odds ratios if any outcome is binary. `evaluations` is parallel to `rows`. */
export function createEvaluationTable(
  path: string,
  header: string,
  rows: Cell[][],
  evaluations: (RiskSummary | undefined)[],
): TableFile {
  if (!evaluations.some((evaluation) => evaluation?.outcomeType))
    return createTable(path, header, rows);
  return createTable(
    path,
    `${header} odds_ratio odds_ratio_lower odds_ratio_upper odds_ratio_p_value`,
    rows.map((cells, row) => [...cells, ...getRatioCells(evaluations[row]?.oddsRatio)]),
  );
}
