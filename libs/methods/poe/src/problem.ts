import { createInputError } from "@metafactor/errors";
import { interleaveGenes, type PoeCells } from "@metafactor/kernels";
import {
  type Matrix,
  computeMedian,
  createRange,
  getRows,
  computeStandardDeviation,
} from "@metafactor/matrix";
import { RandomGenerator, type RandomStream } from "@metafactor/mcmc";
import type { PoeState, ProposalTuning } from "./model";
import { runPilotChain } from "./pilot";
import { type Hyperprior, createWeakHyperprior } from "./population";

export interface PoeProblem {
  genes: string[];
  samples: string[];
  /** Each gene's median and standard deviation. */
  centre: Float64Array;
  scale: Float64Array;
  /** The indices in the expression matrix of the rows and columns of `cells`. */
  rows: Int32Array;
  columns: Int32Array;
  cells: PoeCells;
  prior: Hyperprior;
  start: PoeState;
  tuning: ProposalTuning;
}

/** A standard deviation below this fraction of a gene's median is rounding error. */
const MIN_RELATIVE_SD = 1e-12;

/** Standardizes the genes, omits the constant ones, and runs the pilot chain. */
export function createPoeProblem(
  expression: Matrix,
  normals: string[],
  stream: RandomStream,
): PoeProblem {
  const { rowIds: genes, columnIds: samples } = expression;
  const normalIds = new Set(normals);
  const unlabeled = createRange(samples.length).filter((i) => !normalIds.has(samples[i]));
  const columns = Int32Array.from([
    ...unlabeled,
    ...createRange(samples.length).filter((i) => normalIds.has(samples[i])),
  ]);
  checkInput(expression, unlabeled.length);

  const geneRows = getRows(expression);
  const center = Float64Array.from(geneRows, computeMedian);
  const sds = geneRows.map(computeStandardDeviation);
  const isVariable = (g: number) => sds[g] > MIN_RELATIVE_SD * Math.abs(center[g]);
  const scale = Float64Array.from(sds, (sd, g) => (isVariable(g) ? sd : 1));
  const rows = Int32Array.from(createRange(genes.length).filter(isVariable));
  if (rows.length === 0) {
    throw createInputError({
      message: "No gene varies between samples, so POE has nothing to fit.",
      remedy: "Give at least two samples that differ.",
    });
  }
  const row = new Float64Array(samples.length);
  const values = interleaveGenes(rows.length, samples.length, (index) => {
    const g = rows[index];
    for (let i = 0; i < row.length; i++) row[i] = (geneRows[g][columns[i]] - center[g]) / scale[g];
    return row;
  });
  const cells = { genes: rows.length, samples: samples.length, free: unlabeled.length, values };
  const prior = createWeakHyperprior(samples.length);
  return {
    genes,
    samples,
    centre: center,
    scale,
    rows,
    columns,
    cells,
    prior,
    ...runPilotChain(cells, prior, new RandomGenerator(stream)),
  };
}

function checkInput({ rowIds, columnIds, values }: Matrix, unlabeledCount: number): void {
  if (unlabeledCount === 0) {
    throw createInputError({
      message: "Every sample is marked as normal, so POE has nothing to fit.",
      remedy: "Mark only the samples that are known to be normal tissue.",
    });
  }
  const missingIndex = values.findIndex((value) => !Number.isFinite(value));
  if (missingIndex >= 0) {
    const [gene, sample] = [
      rowIds[Math.floor(missingIndex / columnIds.length)],
      columnIds[missingIndex % columnIds.length],
    ];
    throw createInputError({
      message: `Gene "${gene}" has no finite value in sample "${sample}".`,
      remedy: "Impute the missing values first.",
    });
  }
}
