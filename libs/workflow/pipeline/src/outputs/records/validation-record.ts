import type { RiskEvaluation } from "@metafactor/evaluation";
import { getRow, type Matrix } from "@metafactor/matrix";
import type { SignatureRecord, ValidationRecord } from "@metafactor/records";
import type { LoadedValidation } from "../load-validations";

export function createValidationRecord(
  study: string,
  evaluation: RiskEvaluation,
  coverage: number,
): ValidationRecord {
  const { patients, events, logHazardRatio, logOddsRatio, outcomeType, concordance } = evaluation;
  return {
    study,
    sampleCount: patients,
    eventCount: events,
    coverage,
    logHazardRatio: logHazardRatio?.value ?? NaN,
    ...(outcomeType && { outcomeType, logOddsRatio: logOddsRatio?.value ?? NaN }),
    standardError: (logHazardRatio ?? logOddsRatio)?.standardError ?? NaN,
    pValue: (evaluation.hazardRatio ?? evaluation.oddsRatio)?.pValue ?? NaN,
    concordance: concordance?.value ?? NaN,
  };
}

/** The scores named `name` in each of `scored`, and their results in those of `tested` that are not cross-validated. */
export function collectResults(
  name: string,
  scored: { study: string; scores: Matrix }[],
  tested: LoadedValidation[],
): Pick<SignatureRecord, "scores" | "validations"> {
  return {
    scores: scored.map(({ study, scores }) => ({
      study,
      samples: scores.columnIds,
      values: getRow(scores, scores.rowIds.indexOf(name)),
    })),
    validations: tested.flatMap(({ study, scores, byScore, coverage, folds }) => {
      const row = scores.rowIds.indexOf(name);
      return folds ? [] : createValidationRecord(study, byScore[row], coverage[row].coverage);
    }),
  };
}
