/** The distribution of the genes' parameters. Pairs have the upper side first. */
export interface PoePopulation {
  /** μ is normal. */
  mean: number;
  meanSpread: number;
  /** σ⁻² is Gamma. */
  shape: number;
  rate: number;
  /** The log odds are normal. */
  logOdds: number[];
  logOddsSpread: number[];
  /** κ − 3σ is exponential, with this mean. */
  excess: number[];
}

export interface PoeCells {
  genes: number;
  samples: number;
  /**
   * The number of samples with unknown classes, at least 1. They precede the known normal samples.
   */
  free: number;
  /** Genes × samples, from `interleaveGenes`. */
  values: Float32Array;
}

/** The offset of `gene`'s value for the first sample. Later samples follow with stride 4. */
export function getInterleavedOffset(gene: number, samples: number): number {
  return 4 * samples * (gene >> 2) + (gene & 3);
}

/**
 * Interleaves rows in groups of four, as the kernels read them. The last row pads the last group.
 */
export function interleaveGenes(
  genes: number,
  samples: number,
  getGeneValues: (gene: number) => ArrayLike<number>,
): Float32Array {
  const padded = 4 * Math.ceil(genes / 4);
  const values = new Float32Array(padded * samples);
  for (let gene = 0; gene < padded; gene++) {
    const [row, start] = [
      getGeneValues(Math.min(gene, genes - 1)),
      getInterleavedOffset(gene, samples),
    ];
    for (let i = 0; i < samples; i++) values[start + 4 * i] = row[i];
  }
  return values;
}
