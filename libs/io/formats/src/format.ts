import { z } from "zod";

export const expressionFormatSchema = z
  .enum(["table", "series-matrix", "soft", "gct", "res", "htseq", "xlsx", "h5ad", "parquet", "cel"])
  .describe("The expression file's format, if its first bytes do not show it");

export type ExpressionFormat = z.output<typeof expressionFormatSchema>;
export type FileFormat = ExpressionFormat | "cls" | "cdf";

/**
 * Splits off the fragment of `path`: the sheet in `book.xlsx#Clinical`, or the layer in
 * `cells.h5ad#counts`.
 */
export function splitPathFragment(path: string): { path: string; part?: string } {
  const match = /^(.*\.(?:xls[xm]|h5ad))#(.+)$/i.exec(path);
  return match ? { path: match[1], part: match[2] } : { path };
}

/**
 * Derives a sample id from the file name in `path`. GEO prefixes file names with the GSM accession.
 */
export function deriveSampleId(path: string): string {
  const name = path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
  const extensions = /([._](cel|gz|txt|tsv|csv|tab|bam|sam|counts?|htseq))+$/i;
  return /^GSM\d+(?![^._-])/i.exec(name)?.[0] ?? (name.replace(extensions, "") || name);
}
