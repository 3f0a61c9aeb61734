import { type Matrix, createRange, selectColumns, selectRows } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { imputeMissingValues, NEIGHBOR_COUNT } from "@metafactor/normalize";
import { createPaperSimulation, formatDimensions } from "../inputs";
import { formatNumber } from "../markdown";
import { timeInSubprocess } from "../measure";
import { withPeer } from "../peers/peer";
import { timeRExpression } from "../peers/r";
import type { PeerProgram, Benchmark } from "../benchmark";

const IMPUTE: PeerProgram = { name: "impute.knn", variable: "BENCH_IMPUTE" };
const MISSING_FRACTION = 0.02;

export function runImputation(matrix: Matrix) {
  return imputeMissingValues(matrix).values;
}

export default (async () => {
  const { expression } = createPaperSimulation().studies[1];
  const x = selectColumns(selectRows(expression, createRange(20_000)), createRange(100));
  const random = new RandomGenerator("imputation");
  x.values = x.values.map((value) => (random.drawUniform() < MISSING_FRACTION ? NaN : value));

  const ours = await timeInSubprocess(runImputation, x);
  // If `maxp` is below the row count, `impute.knn` searches for neighbours only within clusters.
  const timed = `impute.knn(x, k = ${NEIGHBOR_COUNT}, maxp = nrow(x))$data`;
  const theirs = await withPeer(IMPUTE, (rscript) =>
    timeRExpression(rscript, { inputs: { x }, setup: "library(impute)", timed }),
  );

  const missingCells = createRange(x.values.length).filter((cell) => Number.isNaN(x.values[cell]));
  const notes = [`It has ${missingCells.length.toLocaleString("en")} missing values.`];
  if (theirs) {
    const equalCells = missingCells.filter(
      (cell) => Math.abs(ours.output[cell] - theirs.output[cell]) < 1e-9,
    );
    notes.push(
      `Both give ${formatNumber((100 * equalCells.length) / missingCells.length, 4)}% the same value.`,
    );
  }
  const work = `Exact imputation, ${formatDimensions(x)}`;
  return {
    comparisons: [{ work, ours: ours.cost, peer: IMPUTE, theirs: theirs?.cost, target: 10, notes }],
  };
}) satisfies Benchmark;
