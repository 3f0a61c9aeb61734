import type { GroupComparison } from "@metafactor/classifier";
import { type TableColumn, createCountColumn, createTextColumn } from "@metafactor/components";
import type { RatioEstimate } from "@metafactor/inference";
import {
  formatCount,
  formatDecimal,
  getEndpoint,
  formatInteger,
  formatList,
  MISSING_VALUE_TEXT,
  formatRatio,
} from "@metafactor/messages";
import { createKaplanMeierPanel, CURVES_CAPTION } from "../../outcome-panels";
import { ReportFigure, ReportTable } from "../../page";
import type { ReportDataWith } from "../../types";
import { getMetaTerms } from "./held-out";

/** The number of odds ratio columns that fit across the page. */
const STUDIES_PER_TABLE = 4;

export function StudySpecificSignatures(data: ReportDataWith<"meta">) {
  const { studies, results, settings } = data.meta.shen!;
  const pooled = results.pooled.poe;
  const { favorableClass, unfavorableClass } = getMetaTerms(data.meta);
  const rows = studies.map(({ name }, index) => ({ name, index, signature: results.own[index] }));
  const formatError = (test?: GroupComparison) => {
    const rate = test?.errorRates[settings.error] ?? NaN;
    return Number.isNaN(rate) ? MISSING_VALUE_TEXT : formatDecimal(rate);
  };
  const occurrences = Map.groupBy(
    results.own.flatMap((signature) => signature?.genes ?? []),
    ({ gene }) => gene,
  );
  const repeatedCount = [...occurrences.values()].filter(({ length }) => length > 1).length;
  const newCount = pooled.genes.filter(({ gene }) => !occurrences.has(gene)).length;
  const skippedStudies = rows.filter(({ signature }) => !signature).map(({ name }) => name);
  return (
    <>
      <h3>Comparison with study-specific signatures</h3>
      <p>
        {`Applied to each study alone, the same method selects ${formatCount(occurrences.size, "gene")} in total, with ${formatInteger(repeatedCount)} in more than one signature. The meta-signature has ${formatCount(newCount, "gene")} that none of them has.`}
        {skippedStudies.length > 0 &&
          ` There are too few ${unfavorableClass}s or ${favorableClass}s for a signature of ${formatList(skippedStudies)}.`}
      </p>
      <ReportTable<(typeof rows)[number]>
        title="Signature sizes, overlaps and error rates"
        note={`Overlap counts the genes that are also in the meta-signature. Error rates are the ${settings.error} leave-one-out error rates in that study; a study-specific signature was tuned on that study alone, and is the more optimistic. The meta-signature has ${formatCount(pooled.genes.length, "gene")}, and an error rate of ${formatError(pooled.pooled)} in all patients.`}
        source="Shen et al., table 2"
        rows={rows}
        columns={[
          createTextColumn("Study", ({ name }) => name),
          createCountColumn("Size", ({ signature }) => signature?.genes.length),
          createCountColumn("Overlap", ({ signature }) => signature?.overlap),
          {
            heading: "Error rate, study-specific",
            kind: "number",
            renderCell: ({ signature, index }) => formatError(signature?.tests[index]),
          },
          {
            heading: "Error rate, meta-signature",
            kind: "number",
            renderCell: ({ index }) => formatError(pooled.tests[index]),
          },
        ]}
      />
      <OddsRatioTables {...data} />
      <ReportFigure
        title="Survival by study-specific signature and by meta-signature (optimistic)"
        note={CURVES_CAPTION}
        source="Shen et al., figure 3"
        panels={rows.flatMap(({ name, index, signature }) => {
          const endpoint = getEndpoint(data.studies, name);
          return [
            createKaplanMeierPanel(
              `${name}, by its own signature`,
              signature?.tests[index].survival,
              endpoint,
            ),
            createKaplanMeierPanel(
              `${name}, by the meta-signature`,
              pooled.tests[index].survival,
              endpoint,
            ),
          ];
        })}
      />
    </>
  );
}

interface OddsRatioRow {
  name: string;
  tests: { oddsRatio: RatioEstimate | null }[];
  isTrainedOn: (studyIndex: number) => boolean;
}

function OddsRatioTables({ meta }: ReportDataWith<"meta">) {
  const { studies, results } = meta.shen!;
  const heldOut = meta.heldOut.find(({ method }) => method === "poe")!;
  const rows: OddsRatioRow[] = [
    ...results.own.flatMap((signature, index) =>
      signature
        ? {
            name: studies[index].name,
            tests: signature.tests,
            isTrainedOn: (studyIndex: number) => studyIndex === index,
          }
        : [],
    ),
    { name: "Meta-signature", tests: results.pooled.poe.tests, isTrainedOn: () => true },
    { name: "Meta-signature, held out", tests: heldOut.studies, isTrainedOn: () => false },
  ];
  const columns = studies.map(({ name }, index): TableColumn<OddsRatioRow> => ({
    heading: name,
    kind: "number",
    renderCell({ tests, isTrainedOn }) {
      const text = formatRatio(tests[index].oddsRatio);
      return isTrainedOn(index) ? <i>{text}</i> : text;
    },
  }));
  const chunks = Map.groupBy(columns, (_, index) => Math.floor(index / STUDIES_PER_TABLE));
  return [...chunks].map(([chunkIndex, chunk]) => (
    <ReportTable<OddsRatioRow>
      title={`Odds ratios of every signature in every study${chunkIndex > 0 ? ", continued" : ""}`}
      note={`Odds ratios of ${getMetaTerms(meta).unfavorableOutcome}, high-risk group against low-risk group, with 95% confidence intervals. Italics mark a study that the signature was trained on. Elsewhere the cut-off is the signature's percentile of that study's risk indices, and in the last row their median.`}
      source="Shen et al., table 3"
      rows={rows}
      columns={[createTextColumn("Signature", ({ name }) => name), ...chunk]}
    />
  ));
}
