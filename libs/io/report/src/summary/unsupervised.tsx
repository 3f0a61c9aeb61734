import { WarningList } from "@metafactor/components";
import { SIGNATURE_THRESHOLD } from "@metafactor/regression";
import {
  formatCount,
  formatInteger,
  formatList,
  getRegressionConvergenceWarnings,
} from "@metafactor/messages";
import { formatScoreName, getSignatureGenes } from "../genes";
import { getFactorSectionWarnings } from "../interpretation";
import { SummaryItem } from "../page";
import type { ReportData, ReportExperiment, ReportFactors } from "../types";

/** The results of the stages that use no outcomes: factors and signatures. */
export function UnsupervisedSummary({ experiments = [], factors, survival, studies }: ReportData) {
  const cohort = studies.find(
    ({ name }) => name === (factors?.pooled?.studies[0] ?? factors?.study),
  );
  return (
    <>
      {factors && (
        <>
          <SummaryItem
            question="Which co-expression patterns do the tumours share?"
            labels={["factors"]}
          >
            {describeFactors(factors)}
            {!survival && !cohort?.outcomeType && " No survival model was fitted."}
          </SummaryItem>
          <WarningList sentences={getFactorSectionWarnings(factors)} />
        </>
      )}
      {experiments.length > 0 && (
        <SummaryItem
          question="Which genes are differentially expressed in the experiments?"
          labels={["signatures"]}
        >
          {experiments.map(describeSignatures).join(" ")}
        </SummaryItem>
      )}
      <WarningList sentences={experiments.flatMap(getRegressionConvergenceWarnings)} />
    </>
  );
}

function describeSignatures(experiment: ReportExperiment): string {
  const sizes = experiment.terms.map((term) => ({
    term,
    size: getSignatureGenes(experiment, term).size,
  }));
  const nonEmpty = sizes.filter(({ size }) => size > 0).sort((a, b) => b.size - a.size);
  const emptyTerms = sizes.filter(({ size }) => size === 0).map(({ term }) => term);
  const genes = formatCount(experiment.fit.effect.rowIds.length, "gene");
  if (nonEmpty.length === 0) {
    return `None of the ${genes} of ${experiment.study} responds to any term with a posterior probability above ${SIGNATURE_THRESHOLD}.`;
  }
  const counts = nonEmpty.map(
    ({ term, size }, rank) =>
      `${formatInteger(size)}${rank > 0 ? "" : size === 1 ? " responds" : " respond"} to ${term}`,
  );
  const suffix = emptyTerms.length > 0 ? ` No gene responds to ${formatList(emptyTerms)}.` : "";
  return `Of the ${genes} of ${experiment.study}, ${formatList(counts, Infinity)}.${suffix}`;
}

function describeFactors(factors: ReportFactors): string {
  const { study, fit, signatures } = factors;
  const geneCount = fit.loadings.rowIds.length - signatures.length;
  const labelled = fit.factors
    .filter(({ label }) => label !== null)
    .map(({ name }) => formatScoreName(factors, name));
  const anchors =
    labelled.length === 0
      ? "None correlates strongly enough with its anchor to be labelled with it."
      : `${formatList(labelled)} ${labelled.length === 1 ? "remains correlated with its anchor" : "remain correlated with their anchors"}.`;
  return `The search in ${study} found ${formatCount(fit.factors.length, "latent factor")} (sets of co-expressed genes) among ${formatCount(geneCount, "gene")}. ${anchors}`;
}
