import type { JoinBy } from "@metafactor/analysis";
import type { FilterSettings, GeneAnnotation, NormalizationStep } from "@metafactor/normalize";
import { defineTask, type Ref } from "@metafactor/task";
import { describeQuality } from "../preprocessing/describe-quality";
import type { ExpressionData } from "../expression/expression";
import { getNormalizationParameters } from "../preprocessing/normalization";
import { DiagnosticCollector } from "../diagnostics/diagnostics";
import { loadExpression, type StoredExpression } from "./parse-study";
import { identifyProbes } from "../preprocessing/probes";
import { type SourceLocation, createSettingLocation } from "../diagnostics/problems";
import { joinRows, RowSelection } from "../preprocessing/row-selection";

export interface GeneSelection {
  filter: FilterSettings;
  joinBy: JoinBy;
  controlPrefix: string;
}

/**
 * Filters a normalised matrix, selects one row for each join key, and imputes those rows and the
 * control probes. `filterLocation` is the location of the error if `filter` removes every row.
 */
export function selectGenes(
  { matrix, file }: ExpressionData,
  { lowCountRows, genes }: { lowCountRows: number[]; genes: GeneAnnotation[] },
  { filter, joinBy, controlPrefix }: GeneSelection,
  notes: DiagnosticCollector,
  filterLocation?: SourceLocation,
) {
  const rows = new RowSelection(matrix, file, filter, lowCountRows);
  const { kept, controlProbes } = joinRows(rows, genes, joinBy, controlPrefix);
  rows.reportDroppedRows(notes, filterLocation);
  const missingCount = rows.reportMissingValues(notes);
  return {
    rows,
    missingCount,
    expression: { ...rows.imputeRows(rows.kept), rowIds: kept.map(({ key }) => key) },
    genes: {
      ...identifyProbes(matrix.rowIds, rows.kept),
      symbols: kept.map(({ symbol }) => symbol),
    },
    controlProbes: rows.imputeRows(controlProbes),
  };
}

interface SelectInput extends GeneSelection {
  expression: StoredExpression;
  lowCountRows: Ref<number[]>;
  genes: Ref<GeneAnnotation[]>;
  steps: NormalizationStep[];
}

export const selectGenesTask = defineTask({
  kind: "ingest.select-genes",
  service: "ingest",
  async run(input: SelectInput, { load, save }) {
    const notes = new DiagnosticCollector();
    const normalized = await loadExpression(input.expression, load);
    const { rows, missingCount, expression, genes, controlProbes } = selectGenes(
      normalized,
      { lowCountRows: await load(input.lowCountRows), genes: await load(input.genes) },
      input,
      notes,
      createSettingLocation("filter"),
    );
    const quality = describeQuality(expression, notes);
    return {
      data: {
        expression: await save(expression),
        genes: await save(genes),
        normalization: await save(getNormalizationParameters(normalized, input.steps, rows.usable)),
        dropped: await save(rows.dropped),
        quality: await save(quality),
      },
      controlProbes: await save(controlProbes),
      counts: {
        samples: expression.columnIds.length,
        features: normalized.matrix.rowIds.length,
        rows: expression.rowIds.length,
        gaps: missingCount,
        dropped: rows.counts,
      },
      diagnostics: { ...notes },
    };
  },
});
