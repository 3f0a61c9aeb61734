import { createIndexMap, getRow, hasVariation, type Matrix } from "@metafactor/matrix";

/**
 * Bins 0 to 62 span ±3 standard deviations. With this width, no simple fraction is on a bin's edge,
 * where rounding errors would decide the bin. Discrete data has such standard scores.
 */
const BINS_PER_STANDARD_DEVIATION = 10.3;
export const CENTER_BIN = 31;
/** The bin of a gene that a cohort lacks, or that is constant in it. */
export const MISSING_BIN = 255;

/** `genes` × the samples of `scores`, row by row: the bin of each standard score. */
export function binStandardScores(
  scores: Matrix,
  genes: string[],
  missingBin = MISSING_BIN,
): Uint8Array {
  const sampleCount = scores.columnIds.length;
  const rowByGene = createIndexMap(scores.rowIds);
  const bins = new Uint8Array(genes.length * sampleCount).fill(missingBin);
  genes.forEach((gene, index) => {
    const row = rowByGene.has(gene) && getRow(scores, rowByGene.get(gene)!);
    if (!row || !hasVariation(row)) return;
    for (let i = 0; i < sampleCount; i++) {
      const bin = CENTER_BIN + Math.round(BINS_PER_STANDARD_DEVIATION * row[i]);
      bins[index * sampleCount + i] = Math.max(0, Math.min(2 * CENTER_BIN, bin));
    }
  });
  return bins;
}
