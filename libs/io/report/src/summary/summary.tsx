import { WarningList } from "@metafactor/components";
import { formatList, getDuplicateWarnings } from "@metafactor/messages";
import { SummaryItem } from "../page";
import { describeDuplicates } from "../sections/duplicates";
import { MethodTable } from "../sections/meta/held-out";
import type { ReportData } from "../types";
import { FactorModelSummary, PerformanceTable } from "./factor-model";
import { MetaSignatureSummary } from "./meta";
import { UnsupervisedSummary } from "./unsupervised";

/** The validation results come first, and the two performance tables last. */
export function SummarySection(data: ReportData) {
  const { meta, survival, validations = [] } = data;
  const hasFactorRisk = survival !== undefined || validations.length > 0;
  return (
    <>
      {meta && <MetaSignatureSummary {...data} meta={meta} />}
      {hasFactorRisk && <FactorModelSummary {...data} />}
      <UnsupervisedSummary {...data} />
      <InputFindings {...data} />
      {meta && <MethodTable {...meta} />}
      {hasFactorRisk && <PerformanceTable {...data} />}
    </>
  );
}

function InputFindings({ studies, geneLists = [], duplicates = [] }: ReportData) {
  const names = studies.filter(({ warnings }) => warnings.length > 0).map(({ name }) => name);
  const sentences = [
    ...describeDuplicates(duplicates),
    ...geneLists.map(({ description }) => description),
    ...(names.length > 0 ? [`There are notes on ${formatList(names)} under Studies.`] : []),
  ];
  const listWarnings = geneLists.flatMap(({ warnings }) => warnings);
  return (
    <>
      {sentences.length > 0 && (
        <SummaryItem question="What did the data checks find?">{sentences.join(" ")}</SummaryItem>
      )}
      <WarningList sentences={[...getDuplicateWarnings(duplicates), ...listWarnings]} />
    </>
  );
}
