import type { Matrix } from "@metafactor/matrix";
import type { PanelSummary } from "@metafactor/report";
import type { ProbeLookup } from "../probe-lookup";
import { createTable, type TableFile } from "./tables";

export function createPanelTables(
  { weights, sizes, selections }: PanelSummary & { weights: Matrix },
  probes: ProbeLookup,
): TableFile[] {
  const frequencies = new Map(selections.map(({ gene, frequency }) => [gene, frequency]));
  const getGeneCells = (gene: string) => [probes.get(gene)!.symbol, frequencies.get(gene) ?? 0];
  return [
    createTable(
      "panel.tsv",
      "gene weight symbol selection_frequency",
      weights.columnIds.map((gene, rank) => [gene, weights.values[rank], ...getGeneCells(gene)]),
    ),
    createTable(
      "panel-selections.tsv",
      "gene symbol selection_frequency",
      selections.map(({ gene }) => [gene, ...getGeneCells(gene)]),
    ),
    createTable(
      "panel-sizes.tsv",
      "size concordance standard_error lower upper",
      sizes.map((row) => [row.size, row.value, row.standardError, row.lower, row.upper]),
    ),
  ];
}
