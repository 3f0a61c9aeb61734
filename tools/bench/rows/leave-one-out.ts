import { findCommonGenes, runLeaveOneOut } from "@metafactor/classifier";
import {
  type Matrix,
  createMatrixFromRows,
  createRange,
  selectRowsById,
  stackRows,
  transpose,
} from "@metafactor/matrix";
import { fitPoe, poeSettings } from "@metafactor/poe";
import { createInlineRunner } from "@metafactor/task";
import { getColumnByName, createPaperSimulation, formatDimensions } from "../inputs";
import { formatNumber } from "../markdown";
import { timeInSubprocess } from "../measure";
import { withPeer } from "../peers/peer";
import { timeRExpression } from "../peers/r";
import type { PeerProgram, Benchmark } from "../benchmark";

const RFAST: PeerProgram = { name: "Rfast", variable: "BENCH_RFAST" };
const RANKED_GENE_COUNT = 200;

/** Ranks genes with a common intercept, the only model that Rfast fits per gene. */
export function rankGenes(cohort: { values: Matrix; poor: Float64Array }) {
  return runLeaveOneOut([{ ...cohort, repeats: [] }], RANKED_GENE_COUNT, "common").rankings.flatMap(
    ({ genes }) => [...genes],
  );
}

/** The four studies' poe, as samples × genes, and whether each patient relapsed. */
async function poolStudies() {
  const { metaStudies } = createPaperSimulation();
  const genes = findCommonGenes(metaStudies.map(({ expression }) => expression.rowIds));
  const { run, load, save } = createInlineRunner();
  const parts = [];
  for (const { name, expression } of metaStudies) {
    const data = { expression: await save(selectRowsById(expression, genes)) };
    const { fit } = await fitPoe(run, data, poeSettings.parse({}), name);
    parts.push(transpose((await load(fit)).poe));
  }
  const relapses = metaStudies.flatMap((study) => getColumnByName(study, "relapse"));
  return { x: stackRows(...parts), poor: Float64Array.from(relapses, Number) };
}

export default (async () => {
  const { x, poor } = await poolStudies();
  const ours = await timeInSubprocess(rankGenes, { values: transpose(x), poor });
  const y = createMatrixFromRows(["poor"], x.rowIds, [poor]);
  const fold = `order(Rfast::logistic_only(x[-i, ], y[-i], b_values = TRUE)[1, ])[1:${RANKED_GENE_COUNT}] - 1`;
  const timed = `t(sapply(seq_len(nrow(x)), function(i) ${fold}))`;
  const theirs = await withPeer(RFAST, (rscript) =>
    timeRExpression(rscript, { inputs: { x, y }, setup: "loadNamespace('Rfast')", timed }),
  );

  const notes = [];
  if (theirs) {
    const equalRanks = createRange(ours.output.length).filter(
      (index) => ours.output[index] === theirs.output[index],
    );
    const percentage = formatNumber((100 * equalRanks.length) / ours.output.length, 5);
    notes.push(
      `Among the ${RANKED_GENE_COUNT} leading genes of every fold, both give ${percentage}% the same rank.`,
    );
  }
  const work = `Leave-one-out logistic, ${formatDimensions(x)}`;
  return {
    comparisons: [{ work, ours: ours.cost, peer: RFAST, theirs: theirs?.cost, target: 15, notes }],
  };
}) satisfies Benchmark;
