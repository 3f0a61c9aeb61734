// Scores new samples with the models of `clinical` and `combined`.
import { formatNameList } from "@metafactor/analysis";
import {
  type CovariateModel,
  type CovariateTable,
  getCovariateNames,
  predictCovariateModel,
} from "@metafactor/covariates";
import { createInputError } from "@metafactor/errors";
import type { DataFile } from "@metafactor/formats";
import type { RiskScores } from "@metafactor/learners";
import { getScores, type Prediction } from "@metafactor/learning";
import type { Projection } from "@metafactor/projection";
import { type DiagnosticCollector, readNewCovariates } from "@metafactor/study";
import { isJsonModel, isMetaModel } from "./type-guards";
import type { SavedModel } from "./types";

/** Undefined if `model` is not of the method `clinical` or `combined`. */
export function getCovariateModel(model: SavedModel): CovariateModel | undefined {
  if (isJsonModel(model)) return model.parameters.regression;
  return isMetaModel(model) ? model.scores.regression : undefined;
}

/** Whether `model` reads no expression values. */
export function isClinicalModel(model: SavedModel): boolean {
  return isJsonModel(model) && model.parameters.regression !== undefined;
}

/** Reads the covariates of `model`, if it has any, for the samples `ids` of the file `expressionName`. */
export async function readModelCovariates(
  model: SavedModel,
  file: DataFile | undefined,
  samples: { ids: string[]; expressionName: string },
  diagnostics: DiagnosticCollector,
): Promise<CovariateTable | undefined> {
  const regression = getCovariateModel(model);
  if (!regression) return undefined;
  const names = getCovariateNames(regression);
  if (names.length === 0) return undefined;
  if (file) return readNewCovariates(file, samples, regression, diagnostics);
  throw createInputError({
    message: `The model of the method "${model.method}" needs the clinical covariates ${formatNameList(names, 20)}.`,
    remedy: "Give `--samples`, a table with the sample ids and those columns.",
  });
}

/** `score` has the expression scores, if `model` uses them. A sample without one gets no risk score. */
export function applyCovariateModel(
  model: SavedModel,
  cohort: { samples: string[]; covariates?: CovariateTable; score?: Float64Array },
  { coverage, isSingleSample }: Pick<Prediction, "coverage"> & { isSingleSample: boolean },
): Projection & Pick<RiskScores, "risk"> {
  const risk = predictCovariateModel(getCovariateModel(model)!, cohort, isSingleSample).map(
    (value, sample) => (Number.isNaN(cohort.score?.[sample]) ? NaN : value),
  );
  const prediction = { samples: cohort.samples, risk, coverage, geneCount: 0, warnings: [] };
  return { ...getScores(prediction, model.method), risk };
}
