import { POOLED_STUDY } from "@metafactor/learning";
import { getStudyTerms, type OutcomeTerms } from "@metafactor/messages";
import { toRatioEstimate } from "@metafactor/metrics";
import type { ReportData, ReportValidation } from "./types";

export function findScoreEvaluation({ scores }: ReportValidation, name: string) {
  return scores.find((score) => score.name === name);
}

/** Those of hazard ratios, unless every external cohort has a binary outcome. */
export function getExternalTerms({ validations = [], studies }: ReportData): OutcomeTerms {
  const names = validations.flatMap(({ study, folds }) => (folds ? [] : study));
  return getStudyTerms(studies, names);
}

/** Returns the ratio per SD of the score `name` in each external cohort, and the pooled estimate. */
export function getExternalRatios(data: ReportData, name: string) {
  const { validations = [], metrics } = data;
  const { isBinary } = getExternalTerms(data);
  const cohorts = validations.flatMap((cohort) => {
    const score = findScoreEvaluation(cohort, name);
    const ratio = !cohort.folds && score?.evaluation?.[isBinary ? "oddsRatio" : "hazardRatio"];
    return ratio ? { ...ratio, study: cohort.study, coverage: score.coverage } : [];
  });
  const key = { method: "factor-model", component: name, resampling: "external" } as const;
  return {
    cohorts,
    overall: toRatioEstimate(
      metrics?.getValue({
        ...key,
        study: POOLED_STUDY,
        metric: isBinary ? "odds_ratio_per_sd" : "hazard_ratio",
      }),
    ),
  };
}
