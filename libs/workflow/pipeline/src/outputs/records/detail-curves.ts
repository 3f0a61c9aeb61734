import type { RiskEvaluation } from "@metafactor/evaluation";
import { type SignatureDetail, toCurveColumns } from "@metafactor/figure-data";
import type { SignatureRecord } from "@metafactor/records";
import { getEndpoint, getOutcomeTerms, type StudyEndpoint } from "@metafactor/messages";
import { getConcordanceInterval } from "@metafactor/metrics";

/** The signature's Kaplan-Meier or ROC curves in each scored study for which `getEvaluation` has any. */
export function createStudyCurves(
  { kind, studies, scores }: SignatureRecord,
  endpoints: StudyEndpoint[],
  getEvaluation: (study: string) => RiskEvaluation | undefined,
): Required<Pick<SignatureDetail, "survival" | "roc">> {
  const results = scores.map(({ study }) => ({
    study,
    // A meta-signature's stored scores are held out.
    optimistic: kind !== "meta-signature" && studies.includes(study),
    evaluation: getEvaluation(study),
  }));
  const survival = results.flatMap(({ study, optimistic, evaluation }) => {
    if (!evaluation?.medianSplit) return [];
    const { low, high, hazardRatio: hazard, logRank } = evaluation.medianSplit;
    const end = Math.max(...[low, high].map(({ steps }) => steps[steps.length - 1].years));
    return {
      study,
      endpoint: getEndpoint(endpoints, study),
      optimistic,
      low: toCurveColumns(low.steps, end),
      high: toCurveColumns(high.steps, end),
      hazardRatio: hazard && { ratio: hazard.ratio, lower: hazard.lower, upper: hazard.upper },
      logRankP: logRank?.pValue ?? null,
    };
  });
  const roc = results.flatMap(({ evaluation, ...study }) => {
    if (!evaluation?.rocCurve) return [];
    const { value, lower, upper } = getConcordanceInterval(evaluation.concordance!);
    const { event, unfavorableOutcome } = getOutcomeTerms([evaluation]);
    const auc = { value, lower, upper };
    return { ...study, ...evaluation.rocCurve, cases: `${event}s`, unfavorableOutcome, auc };
  });
  return { survival, roc };
}
