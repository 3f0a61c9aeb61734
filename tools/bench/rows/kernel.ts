// Compares the matrix product that dominates a factor sweep with native BLAS.
import { computeCrossProduct, type FloatArray, withArena } from "@metafactor/kernels";
import { createMatrix, createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { combineCosts } from "../cost";
import { timeInSubprocess } from "../measure";
import { withPeer } from "../peers/peer";
import { timeRExpression } from "../peers/r";
import type { PeerComparison, PeerProgram, Benchmark } from "../benchmark";

const OPENBLAS: PeerProgram = { name: "OpenBLAS, double precision", variable: "BENCH_OPENBLAS" };
const [TERMS, VARIABLES, SAMPLES] = [34, 500, 251];
const REPEAT_COUNT = 5000;

function createNormalMatrix(rows: number) {
  const random = new RandomGenerator("kernel");
  const matrix = createMatrix(createRange(rows).map(String), createRange(SAMPLES).map(String));
  return { ...matrix, values: matrix.values.map(() => random.drawNormal()) };
}

export function multiplyMatrices(double: boolean): void {
  withArena((arena) => {
    const allocateBlock = (rows: number, columns: number) =>
      double ? arena.allocateBlock64(rows, columns) : arena.allocateBlock32(rows, columns);
    const [a, b] = [TERMS, VARIABLES].map((rows) =>
      allocateBlock(rows, SAMPLES).write(createNormalMatrix(rows).values),
    );
    const out = allocateBlock(TERMS, VARIABLES);
    for (let repeat = 0; repeat < REPEAT_COUNT; repeat++)
      computeCrossProduct<FloatArray>(out, a, b);
  });
}

export default (async () => {
  const theirs = await withPeer(OPENBLAS, async (rscript) => {
    const { cost } = await timeRExpression(rscript, {
      inputs: { a: createNormalMatrix(TERMS), b: createNormalMatrix(VARIABLES) },
      // Otherwise R first scans both matrices for missing values.
      setup: 'options(matprod = "blas"); stopifnot(grepl("openblas", extSoftVersion()[["BLAS"]]))',
      timed: `for (time in 1:${REPEAT_COUNT}) out <- tcrossprod(a, b); out[1]`,
    });
    return combineCosts([1 / REPEAT_COUNT, cost]);
  });
  const comparisons: PeerComparison[] = [];
  for (const double of [false, true]) {
    const { cost } = await timeInSubprocess(multiplyMatrices, double);
    const work = `Product, ${TERMS} × ${SAMPLES} × ${VARIABLES}, ${double ? "double" : "single"} precision`;
    comparisons.push({
      work,
      ours: combineCosts([1 / REPEAT_COUNT, cost]),
      peer: OPENBLAS,
      theirs,
    });
  }
  return { comparisons };
}) satisfies Benchmark;
