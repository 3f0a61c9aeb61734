import { factorSettings, fitFactors, searchFactors, searchSettings } from "@metafactor/factor";
import { createRange } from "@metafactor/matrix";
import { createInlineRunner } from "@metafactor/task";
import { formatRecoveredCount, matchFactors } from "../agreement";
import {
  type PreparedExpression,
  buildFactorModel,
  createPaperSimulation,
  formatDimensions,
} from "../inputs";
import { formatSeconds } from "../markdown";
import { timeInSubprocess } from "../measure";
import { withPeer } from "../peers/peer";
import { timeRExpression } from "../peers/r";
import type { PeerProgram, Benchmark } from "../benchmark";

const FLASHIER: PeerProgram = { name: "flashier", variable: "BENCH_FLASHIER" };

/**
 * Fits `factors` factors or, if that is undefined, searches with the first row as the only anchor.
 */
export async function runFactorFit({
  expression,
  controls,
  factors,
}: PreparedExpression & { factors?: number }) {
  const { run, load, save } = createInlineRunner();
  const cohort = { expression: await save(expression), controls: await save(controls) };
  const settings = factorSettings.parse({});
  const search = { ...settings, ...searchSettings.parse({}) };
  const fitted = await (factors === undefined
    ? searchFactors(run, { ...cohort, anchors: [expression.rowIds[0]] }, search, "1")
    : fitFactors(run, cohort, factors, settings, "1"));
  return { scores: (await load(fitted.fit)).scores, convergence: fitted.convergence };
}

export default (async () => {
  const { planted, ...model } = buildFactorModel(createPaperSimulation());
  const formatRecovered = (scores: typeof planted) =>
    formatRecoveredCount(matchFactors(planted, scores));
  const withFounders = await timeInSubprocess(runFactorFit, {
    ...model,
    factors: planted.rowIds.length,
  });
  const withSearch = await timeInSubprocess(runFactorFit, model);
  const { chains, sweeps, converged } = withFounders.output.convergence;
  const notes = [
    `Given the founders, ours ran ${chains} chains of ${sweeps} sweeps and recovered ${formatRecovered(withFounders.output.scores)} planted factors.`,
    `A default search from one anchor recovered ${formatRecovered(withSearch.output.scores)} in ${formatSeconds(withSearch.cost.cpuSeconds)}.`,
  ];

  const theirs = await withPeer(FLASHIER, async (rscript) => {
    const { output: values, cost } = await timeRExpression(rscript, {
      inputs: { x: model.expression },
      setup: "library(flashier)",
      // As in our model, each gene has its own noise variance.
      timed: "t(flash(x, var_type = 1, backfit = TRUE, verbose = 0)$F_pm)",
    });
    const { columnIds } = planted;
    const rowIds = createRange(values.length / columnIds.length).map(String);
    notes.push(
      `Given no founders, flashier recovered ${formatRecovered({ rowIds, columnIds, values })}.`,
    );
    return cost;
  });
  const work = `Finished factor fit, ${formatDimensions(model.expression)}`;
  return {
    comparisons: [
      { work, ours: withFounders.cost, peer: FLASHIER, theirs, target: 2, converged, notes },
    ],
  };
}) satisfies Benchmark;
