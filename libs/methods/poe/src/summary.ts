import { getInterleavedOffset } from "@metafactor/kernels";
import { countBelow, createMatrix, getRow } from "@metafactor/matrix";
import type { PoeProblem } from "./problem";
import type { PoeSums } from "./sampler";
import type { PoeFit, PoeParameters } from "./types";

/**
 * Computes the POE matrix. Constant genes and known normal samples are in the middle class, with
 * POE 0.
 */
export function summarizePoe(problem: PoeProblem, means: PoeSums): PoeFit {
  const { cells, rows, columns } = problem;
  const poe = createMatrix(problem.genes, problem.samples);
  const [adjusted, averages] = [new Float64Array(cells.free), new Float32Array(cells.free)];
  rows.forEach((row, g) => {
    const start = getInterleavedOffset(g, cells.samples);
    for (let i = 0; i < cells.free; i++) {
      adjusted[i] = cells.values[start + 4 * i] - means.effects[i];
      averages[i] = Math.min(Math.max(means.poe[start + 4 * i], -1), 1);
    }
    // Each draw's POE increases with x − α, but α varies between draws, so close values may swap
    // order.
    const sorted = adjusted.slice().sort();
    averages.sort();
    const out = getRow(poe, row);
    for (let i = 0; i < cells.free; i++)
      out[columns[i]] = averages[countBelow(sorted, adjusted[i])];
  });
  return { poe, parameters: computeParameters(problem, means) };
}

/** Posterior means, taken on the log scale for σ, the odds and the limits. */
function computeParameters(
  { genes, centre: center, scale, rows }: PoeProblem,
  means: PoeSums,
): PoeParameters {
  const mapGenes = (ifConstant: number, getValue: (g: number) => number) => {
    const values = new Float64Array(genes.length).fill(ifConstant);
    rows.forEach((row, g) => (values[row] = getValue(g)));
    return values;
  };
  const { overLogOdds, underLogOdds } = means;
  const computeTotalOdds = (g: number) => 1 + Math.exp(overLogOdds[g]) + Math.exp(underLogOdds[g]);
  return {
    genes,
    centre: center,
    scale,
    mean: mapGenes(0, (g) => means.mean[g]),
    spread: mapGenes(1, (g) => Math.exp(means.logSpread[g])),
    overShare: mapGenes(0, (g) => Math.exp(overLogOdds[g]) / computeTotalOdds(g)),
    underShare: mapGenes(0, (g) => Math.exp(underLogOdds[g]) / computeTotalOdds(g)),
    overLimit: mapGenes(3, (g) => Math.exp(overLogOdds[g] - means.overLogHeight[g])),
    underLimit: mapGenes(3, (g) => Math.exp(underLogOdds[g] - means.underLogHeight[g])),
  };
}
