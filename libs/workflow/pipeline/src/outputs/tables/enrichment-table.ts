import type { EnrichedList } from "@metafactor/report";
import { createTable, type TableFile } from "./tables";

export function createEnrichmentTable(lists: EnrichedList[]): TableFile {
  const header =
    "list kind collection set description overlap list_size set_size universe p_value fdr genes";
  const rows = lists.flatMap(({ name: list, kind, collection, listSize, universe, sets }) =>
    sets.map(({ name, description, genes, size, pValue, falseDiscoveryRate }) => [
      list,
      kind,
      collection,
      name,
      description,
      genes.length,
      listSize,
      size,
      universe,
      pValue,
      falseDiscoveryRate,
      genes.join(","),
    ]),
  );
  return createTable("enrichment.tsv", header, rows);
}
