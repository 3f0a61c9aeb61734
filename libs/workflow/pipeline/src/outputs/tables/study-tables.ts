// Tables that join several studies. A study's name is a cell in them, and never part of a path.
import { writeTable } from "@metafactor/formats";
import {
  getColumn,
  createMatrix,
  type Matrix,
  createIndexMap,
  getRow,
  splitByStudy,
} from "@metafactor/matrix";
import type { RegressionFit } from "@metafactor/regression";
import type { FactorCohort } from "@metafactor/study";
import type { LoadedValidation } from "../load-validations";
import { createPredictionTable } from "./long-tables";
import {
  createEvaluationTable,
  createRegressionTables,
  createTable,
  getRatioCells,
  type TableFile,
} from "./tables";

/** One column for each term of every experiment, with NaN where an experiment lacks a feature. */
export function createSignatureTables(
  experiments: { terms: string[]; fit: RegressionFit }[],
): TableFile[] {
  const features = [...new Set(experiments.flatMap(({ fit }) => fit.effect.rowIds))];
  const terms = experiments.flatMap(({ terms }) => terms);
  const positions = createIndexMap(features);
  const join = (part: "probability" | "effect") => {
    const joined = createMatrix(features, terms);
    joined.values.fill(NaN);
    for (const { terms: experimentTerms, fit } of experiments) {
      const first = terms.indexOf(experimentTerms[0]);
      fit[part].rowIds.forEach((feature, row) => {
        const values = getRow(fit[part], row).subarray(0, experimentTerms.length);
        getRow(joined, positions.get(feature)!).set(values, first);
      });
    }
    return joined;
  };
  return createRegressionTables({ probability: join("probability"), effect: join("effect") });
}

/** The fit's scores in each study of its cohort. */
export function getTrainingScores({ name, members }: FactorCohort, scores: Matrix) {
  if (!members) return [{ study: name, scores }];
  return splitByStudy(scores).map((part, index) => ({ study: members[index].name, scores: part }));
}

/** One row for each sample of `studies`, whose matrices must have the same row ids. */
export function createScoreTable(
  path: string,
  studies: { study: string; scores: Matrix }[],
): TableFile {
  const rows = studies.flatMap(({ study, scores }) =>
    scores.columnIds.map((sample, column) => [study, sample, ...getColumn(scores, column)]),
  );
  return { path, text: writeTable(["study", "sample", ...studies[0].scores.rowIds], rows) };
}

export function createValidationTables(studies: LoadedValidation[], hasRanks = false): TableFile[] {
  const factors = studies.flatMap(({ study, coverage, byScore }) =>
    coverage.map(({ name, kind, coverage }, row) => {
      const { hazardRatio, concordance } = byScore[row];
      return [study, name, kind, coverage, ...getRatioCells(hazardRatio), concordance?.value];
    }),
  );
  const factorHeader = "study factor kind coverage hazard_ratio lower upper p_value concordance";
  const folds = studies.flatMap(({ study, samples, folds = [] }) =>
    folds.map((fold, i) => [study, samples[i], fold + 1]),
  );
  return [
    ...(folds.length > 0 ? [createTable("folds.tsv", "study sample fold", folds)] : []),
    createPredictionTable("risk.tsv", ["study"], studies, hasRanks),
    createScoreTable("scores.tsv", studies),
    createEvaluationTable(
      "factors.tsv",
      factorHeader,
      factors,
      studies.flatMap(({ byScore }) => byScore),
    ),
  ];
}
