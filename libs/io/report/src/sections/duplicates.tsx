import { createCountColumn, createTextColumn } from "@metafactor/components";
import type { DuplicateMatch, ScreenedPair } from "@metafactor/validation";
import { formatCount, formatDecimal, formatList } from "@metafactor/messages";
import { ReportTable } from "../page";
import type { ReportData } from "../types";

export function describeDuplicates(duplicates: ScreenedPair[]): string[] {
  if (duplicates.length === 0) return [];
  const sentences = duplicates
    .filter(({ matches }) => matches.length > 0)
    .map(({ studies: [a, b], matches }) =>
      a === b
        ? `Within ${a}, the duplicate screen matched ${formatCount(matches.length, "pair")} of samples. Each patient's outcome was counted once.`
        : `Excluded from ${b} as duplicates of patients in ${a}: ${formatCount(new Set(matches.map(({ samples }) => samples[1])).size, "sample")}.`,
    );
  const screened = [...new Set(duplicates.flatMap(({ studies }) => studies))];
  return sentences.length > 0
    ? sentences
    : [`The screen for duplicate patients found none in ${formatList(screened)}.`];
}

export function DuplicatesSection({ duplicates = [] }: ReportData) {
  const rows = duplicates.filter(({ matches }) => matches.length > 0);
  if (rows.length === 0) return null;
  const createEvidenceColumn = (heading: string, ...kinds: DuplicateMatch["evidence"][]) =>
    createCountColumn<ScreenedPair>(
      heading,
      ({ matches }) => matches.filter(({ evidence }) => kinds.includes(evidence)).length,
    );
  return (
    <ReportTable<ScreenedPair>
      title="Duplicate patients"
      note="Pairs of samples, counted by the evidence that was sufficient to match them. Correlations are those of expression after the leading principal components are removed. The second study's sample was excluded before any fitting or testing. Within a study, only one sample per patient retains the outcome. Every pair is in duplicates.tsv. Samples that share only a patient id are noted under Studies."
      rows={rows}
      columns={[
        createTextColumn("Retained in", ({ studies }) => studies[0]),
        createTextColumn("Excluded from", ({ studies: [a, b] }) =>
          a === b ? "none: counted once" : b,
        ),
        createEvidenceColumn("Expression", "identical", "expression"),
        createEvidenceColumn("Expression and clinical data", "both"),
        createEvidenceColumn("Clinical data", "clinical"),
        {
          heading: "Correlations",
          kind: "number",
          renderCell({ matches }) {
            const values = matches.flatMap(({ correlation }) => correlation ?? []);
            return (
              values.length > 0 &&
              `${formatDecimal(Math.min(...values))} to ${formatDecimal(Math.max(...values))}`
            );
          },
        },
      ]}
    />
  );
}
