// Aligns single samples with a reference, by subtracting the constant offset of each.
import { getColumn, type Matrix, computeMean, selectColumns } from "@metafactor/matrix";
import {
  computeScoreRSquared,
  createMomentCalculator,
  createOffsetEstimator,
  formatCoverage,
  type ScoreMoments,
} from "@metafactor/projection";
import type { ModelReference } from "./types";

/** Half of a tumour's genes lie within about 0.7 standard deviations of its own platform's means. */
const MAX_MEDIAN_DEVIATION = 2;
/**
 * The slope of a sample's values on the reference's means should be 1. It is 0 for centred genes.
 */
const MAX_SLOPE_ERROR = 0.5;
const MIN_GENES_FOR_SLOPE = 50;
/** Warn if the r² between an aligned score and the unaligned score is below this. */
const MIN_ALIGNED_R_SQUARED = 0.7;

export interface SampleAligner {
  /** The reference's standard deviations: of the model's genes, and then of its controls. */
  spreads: Float64Array;
  warnings: string[];
  /** Prepares alignment for samples that have exactly the genes marked in `present`. */
  selectGenes(present: boolean[]): {
    /** Returns a copy of `columns` of `values`, with each column's offset subtracted. */
    subtractOffsets: (values: Matrix, columns: number[]) => Matrix;
    /** Moments of the aligned scores against the scores from all of the reference's genes. */
    moments: ScoreMoments[];
  };
}

/** `computeWeights` gives each score's weights for the model's standardised genes that are `present`. */
export function createAligner(
  reference: ModelReference,
  computeWeights: (present: boolean[]) => Float64Array[],
): SampleAligner {
  const { name, offsetModel } = reference;
  if (!offsetModel) {
    const isAligned = reference.normalization.panel.features.length > 0;
    const warning = `The reference "${name}" was stored by metafactor 0.1.0, so a constant offset in a sample's log values changes its scores. Give the cohort's expression file as \`--reference\`, or run the analysis again.`;
    return {
      spreads: reference.spreads,
      warnings: isAligned ? [] : [warning],
      selectGenes: () => ({ subtractOffsets: selectColumns, moments: [] }),
    };
  }

  const { controls, components } = offsetModel;
  const means = Float64Array.from([...reference.means, ...controls.map(({ mean }) => mean)]);
  const spreads = Float64Array.from([
    ...reference.spreads,
    ...controls.map(({ spread }) => spread),
  ]);
  const alignScores = (present: boolean[]) => {
    const estimator = createOffsetEstimator({ means, spreads, components }, present);
    const weights = computeWeights(present.slice(0, reference.spreads.length)).map((row) => {
      const padded = new Float64Array(spreads.length);
      padded.set(row);
      return padded;
    });
    return { estimator, weights, alignedWeights: weights.map(estimator.adjustWeights) };
  };
  const full = alignScores(Array.from(spreads, (spread) => spread > 0));
  const computeMoments = createMomentCalculator(components, full.alignedWeights);
  const unaligned = computeMoments(full.weights);
  const minRSquared = Math.min(
    ...computeScoreRSquared(unaligned).filter((_, score) => unaligned.partial[score][score] > 0),
  );
  const warning = `In the reference "${name}", a score varies with the mean of all genes, which cannot be distinguished from an offset. With the offset subtracted, its r² with the cohort score is ${formatCoverage(minRSquared)}. Use a normalised reference that includes genes outside the model.`;

  return {
    spreads,
    warnings: minRSquared < MIN_ALIGNED_R_SQUARED ? [warning] : [],
    selectGenes(present) {
      const { estimator, alignedWeights } = alignScores(present);
      return {
        moments: [computeMoments(alignedWeights)],
        subtractOffsets(values, columns) {
          const aligned = selectColumns(values, columns);
          columns.forEach((_, column) => {
            const offset = estimator.estimateOffset(getColumn(aligned, column));
            for (let cell = column; cell < aligned.values.length; cell += columns.length)
              aligned.values[cell] -= offset;
          });
          return aligned;
        },
      };
    },
  };
}

/**
 * Whether an aligned `sample` deviates too far from the reference's means, or its slope on them is
 * not near 1.
 */
export function isOnOtherScale({ means, spreads }: ModelReference, sample: Float64Array): boolean {
  const genes: number[] = [];
  for (let gene = 0; gene < spreads.length; gene++)
    if (spreads[gene] > 0 && !Number.isNaN(sample[gene])) genes.push(gene);
  const grandMean = computeMean(genes.map((gene) => means[gene]));
  let [distantCount, betweenSquares, withinSquares, crossProducts] = [0, 0, 0, 0];
  for (const gene of genes) {
    const deviation = sample[gene] - means[gene];
    if (Math.abs(deviation) > MAX_MEDIAN_DEVIATION * spreads[gene]) distantCount++;
    const centredMean = means[gene] - grandMean;
    betweenSquares += centredMean * centredMean;
    withinSquares += spreads[gene] * spreads[gene];
    crossProducts += centredMean * deviation;
  }
  // The slope is not identifiable if the gene means are nearly equal, as with log ratios.
  const hasSlope = genes.length >= MIN_GENES_FOR_SLOPE && betweenSquares > withinSquares;
  return (
    2 * distantCount > genes.length ||
    (hasSlope && Math.abs(crossProducts) > MAX_SLOPE_ERROR * betweenSquares)
  );
}
