// Headings that identify annotation columns in the output of common tools.
import { createRange } from "@metafactor/matrix";
import { selectSampleColumns } from "./sample-columns";

/** Column indices into a header. */
export interface ColumnIndices {
  values: number[];
  symbol?: number;
  /** One id for each element of `values`. Defaults to the column headings. */
  sampleIds?: string[];
  /** Headings of per-sample companion columns, such as detection P values. */
  ignoredColumns?: string[];
}

const GENE_ASSIGNMENT = /^gene_assignment$/i;
const SYMBOL_HEADINGS = [
  /^symbol$/i,
  /^(pr_)?(gene|hugo|hgnc)[\s._]?symbols?$/i,
  /^(external_)?gene_name$/i,
  GENE_ASSIGNMENT,
];
const GENE_ANNOTATION =
  /^((entrez|ensembl)([\s._]?gene)?([\s._]?id)?|gene[\s._]?(id|name|title|type|biotype|length)|description|chr|chromosome|start|end|strand|length)$/i;
const PROBE_ANNOTATION =
  /^((probe([\s._]?set)?|target|array_address)[\s._]?id|search_key|ilmn_gene|definition|descriptions|synonyms)$/i;
/**
 * The heading that pandas gives an unnamed index, in Parquet and after a round trip through CSV.
 */
const UNNAMED_INDEX = /^(__index_level_\d+__|Unnamed: 0(\.\d+)?)$/;

export function findSymbolColumn(header: string[]): number | undefined {
  return SYMBOL_HEADINGS.map((pattern) => header.findIndex((name) => pattern.test(name))).find(
    (index) => index >= 0,
  );
}

/** Affymetrix's `gene_assignment` lists transcripts, each as `accession // symbol // …`. */
export function extractSymbols(cell: string, heading: string): string {
  if (!GENE_ASSIGNMENT.test(heading)) return cell;
  return cell
    .split("///")
    .map((transcript) => transcript.split("//")[1]?.trim() ?? "")
    .join(" /// ");
}

/** Every column after the first `idColumnCount` is a sample, unless it is annotation or a companion. */
export function classifyColumns(
  header: string[],
  idColumnCount = 1,
): ColumnIndices & { sampleIds: string[] } {
  const patterns = [GENE_ANNOTATION, PROBE_ANNOTATION, UNNAMED_INDEX, ...SYMBOL_HEADINGS];
  const isAnnotation = (name: string) => patterns.some((pattern) => pattern.test(name));
  const values = createRange(header.length).filter(
    (index) => index >= idColumnCount && !isAnnotation(header[index]),
  );
  // `start` and `end` may be sample ids. They are annotation only beside a chromosome column.
  if (!header.some((name) => /^chr(omosome)?$/i.test(name))) {
    header.forEach(
      (name, index) => index >= idColumnCount && /^(start|end)$/i.test(name) && values.push(index),
    );
  }
  const { indices, ...samples } = selectSampleColumns(
    header,
    values.sort((a, b) => a - b),
  );
  return { values: indices, symbol: findSymbolColumn(header) || undefined, ...samples };
}
