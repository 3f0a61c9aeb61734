import { WarningList } from "@metafactor/components";
import {
  formatConcordance,
  formatCount,
  formatCrossValidation,
  describeEndpoints,
  formatModelName,
  formatList,
  formatRatio,
  formatValidationTitle,
  getOutcomeTerms,
  isFactorWorkflow,
} from "@metafactor/messages";
import { getOverallResult } from "@metafactor/metrics";
import { formatSignedName } from "../genes";
import { SummaryItem } from "../page";
import { getMetaTerms } from "../sections/meta/held-out";
import type { ReportDataWith } from "../types";
import { ComparatorSummary, ValidationConclusion, describeConcordance } from "./conclusions";

const MAX_LISTED_GENES = 6;

export function MetaSignatureSummary(data: ReportDataWith<"meta">) {
  const { studies, heldOut, shen, modelGenes, warnings, crossValidation } = data.meta;
  const [{ method, meanConcordance }] = heldOut;
  const model = formatModelName(method);
  const poe = heldOut.slice(1).find((other) => other.method === "poe")?.meanConcordance;
  const appraisal = data.appraisals?.find((item) =>
    crossValidation
      ? item.test === "cross-validation" && item.method === method
      : item.test === "held-out",
  );
  const external = data.appraisals?.find(
    (item) => item.test === "external" && item.method === method,
  );
  const externalConcordance = external && getOverallResult(external).concordance;
  const endpoints = describeEndpoints(
    data.studies,
    studies.map(({ name }) => name),
  );
  const terms = getMetaTerms(data.meta);
  const article = crossValidation ? (terms.isBinary ? "an" : "a") : "a mean";
  const signature = shen?.results.pooled.poe;
  const formatTopGenes = (genes: { name: string; weight: number }[]) =>
    formatList(
      genes.slice(0, MAX_LISTED_GENES).map(({ name, weight }) => formatSignedName(name, weight)),
    );
  return (
    <>
      <SummaryItem
        question={`Does the meta-signature predict outcomes in ${crossValidation ? "new patients" : "a new study"}?`}
        labels={["methods", "held-out curves"]}
      >
        {appraisal && <ValidationConclusion {...appraisal} />}
        {crossValidation
          ? `The only study, ${studies[0].name}, was tested by ${formatCrossValidation(crossValidation)}. `
          : `In leave-one-study-out validation, each of the ${studies.length} studies was scored by a model trained without its outcomes. `}
        {meanConcordance &&
          `${model} had ${article} ${describeConcordance(meanConcordance, terms)}. ${poe ? `The method of Shen et al. had ${article} ${terms.index} of ${formatConcordance(poe)}. ` : ""}These values estimate the ${crossValidation ? "performance in further patients of this cohort, which is usually higher than in another cohort" : "average performance in new cohorts"}.`}
        {endpoints && ` ${endpoints}`}
        {terms.isBinary && ` A higher risk score predicts ${terms.unfavorableOutcome}.`}
      </SummaryItem>
      {appraisal && <ComparatorSummary {...appraisal} />}
      {externalConcordance && !isFactorWorkflow(external) && (
        <SummaryItem
          question="Does it predict outcomes in the external cohorts?"
          labels={[formatValidationTitle(external)]}
        >
          <ValidationConclusion {...external} />
          {`In ${formatList(external.cohorts.map(({ study }) => study))}, the ${external.pooled ? "pooled " : ""}${getOutcomeTerms(external.cohorts).index} was ${formatConcordance(externalConcordance)}.`}
        </SummaryItem>
      )}
      {(modelGenes.length > 0 || signature) && (
        <SummaryItem question="Which genes does the meta-signature use?" labels={["meta genes"]}>
          {modelGenes.length > 0 &&
            `${model} has ${formatCount(modelGenes.length, "gene")}. The largest weights are those of ${formatTopGenes(modelGenes)}; ↑ marks a gene that increases the risk score. `}
          {signature &&
            `The method of Shen et al. selected ${formatCount(signature.genes.length, "gene")}, of which the most significant are ${formatTopGenes(signature.genes.map(({ weight }, index) => ({ name: shen.symbols[index], weight })))}. Its odds ratio of ${formatRatio(signature.pooled.oddsRatio)} is optimistic, since it was tuned on these patients.`}
        </SummaryItem>
      )}
      <WarningList sentences={warnings} />
    </>
  );
}
