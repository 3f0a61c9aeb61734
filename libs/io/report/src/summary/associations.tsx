import { BulletList } from "@metafactor/components";
import { isUnstable } from "@metafactor/factor";
import { getRatioDirection } from "@metafactor/metrics";
import {
  type CovariateSummary,
  MEDIAN_MODEL_THRESHOLD,
  rankCovariates,
} from "@metafactor/survival";
import {
  appendEndpoint,
  formatCount,
  formatList,
  formatPercent,
  formatProbability,
  formatRatio,
} from "@metafactor/messages";
import { getFactorGenes, formatScoreName } from "../genes";
import { SummaryItem } from "../page";
import { getExternalRatios, getExternalTerms } from "../single-scores";
import type { ReportData, ReportDataWith, ReportFactors } from "../types";

export function AssociationSummary(data: ReportDataWith<"survival">) {
  const { study, expression, clinical } = data.survival;
  const isSupported = ({ inclusionProbability }: CovariateSummary) =>
    inclusionProbability > MEDIAN_MODEL_THRESHOLD;
  const formatCovariate = ({ name, inclusionProbability }: CovariateSummary) =>
    `${formatScoreName(data.factors, name)} (${formatProbability(inclusionProbability)})`;
  const cohort = appendEndpoint(data.studies, study);
  const candidates = rankCovariates(expression.fit);
  const supported = candidates.filter(isSupported);
  const adjusted =
    clinical && rankCovariates(clinical.fit).filter(isSupported).map(formatCovariate);
  const criterion = `a posterior inclusion probability above ${MEDIAN_MODEL_THRESHOLD}`;
  return (
    <>
      <SummaryItem
        question="Which scores are associated with the outcome?"
        labels={["inclusion", "single scores"]}
      >
        {supported.length > 0
          ? `In ${cohort}, ${supported.length} of ${formatCount(candidates.length, "expression score")} (factors, named F1, F2 and so on, and signatures) had ${criterion}. Arrows give the direction in which each gene changes as the score increases.`
          : `In ${cohort}, no expression score had ${criterion}. The highest was that of ${formatCovariate(candidates[0])}.`}
      </SummaryItem>
      <BulletList
        items={supported.map(
          (covariate) =>
            describeCovariate(covariate, data.factors) + describeReplication(covariate, data),
        )}
      />
      {adjusted && (
        <p>{`With the clinical covariates as additional candidates, ${formatList(adjusted) || "no candidate"} had ${criterion}.`}</p>
      )}
    </>
  );
}

function describeCovariate(
  { name, coefficient, inclusionProbability }: CovariateSummary,
  factors?: ReportFactors,
): string {
  const association = `A higher ${formatScoreName(factors, name)} is associated with a ${coefficient > 0 ? "worse" : "better"} outcome (inclusion probability ${formatProbability(inclusionProbability)}).`;
  const index = factors?.fit.factors.findIndex((factor) => factor.name === name) ?? -1;
  if (!factors || index < 0) return association;
  const factor = factors.fit.factors[index];
  const { size, topGenes } = getFactorGenes(factors, index);
  const caveat = isUnstable(factor)
    ? ` Only ${formatPercent(factor.stability)} of the searches found it, so it is unstable.`
    : "";
  return `${association} It has ${formatCount(size, "gene")}${topGenes && `; the largest loadings are those of ${topGenes}`}.${caveat}`;
}

function describeReplication({ name, coefficient }: CovariateSummary, data: ReportData): string {
  const { cohorts, overall } = getExternalRatios(data, name);
  if (!overall) return "";
  const agreement = getRatioDirection(overall) * Math.sign(coefficient);
  const phrase = ["was reversed", "was not significant", "was replicated"][agreement + 1];
  return ` In univariable analysis, the association ${phrase} in ${cohorts.length > 1 ? `${cohorts.length} validation cohorts, pooled` : cohorts[0].study}: ${getExternalTerms(data).ratio} ${formatRatio(overall)}.`;
}
