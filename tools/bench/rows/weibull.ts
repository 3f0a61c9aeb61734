import { createMatrixFromRows, createRange, stackRows } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { type SurvivalData, survivalSettings } from "@metafactor/survival";
import { searchSurvivalModels } from "../../../libs/methods/survival/src/search-survival";
import { fitLinearCost } from "../cost";
import { getColumnByName, createPaperSimulation, getTrueScores } from "../inputs";
import { timeInSubprocess } from "../measure";
import { withPeer } from "../peers/peer";
import { runSss, SSS_PEER } from "../peers/sss";
import type { Benchmark } from "../benchmark";

const CANDIDATES = 46;
const CLINICAL = ["node", "size", "p53", "pgr", "age"];
const PEER_ITERATIONS = [50, 350] as const;
/** With `timeScale: 1`, both programs give a model the same score. */
const settings = survivalSettings.parse({ timeScale: 1 });

export function runWeibullSearch(data: SurvivalData) {
  return searchSurvivalModels(data, settings, "1").models[0].logScore;
}

/** Builds the candidates: the true factors, the complete clinical covariates, and noise. */
function createCohort(): SurvivalData {
  const simulation = createPaperSimulation();
  const factors = getTrueScores(simulation);
  const patients = factors.columnIds;
  const getNumericColumn = (name: string) =>
    getColumnByName(simulation.studies[1], name).map(Number);
  const random = new RandomGenerator("weibull");
  const noise = createRange(CANDIDATES - CLINICAL.length - factors.rowIds.length).map(String);
  const others = createMatrixFromRows([...CLINICAL, ...noise], patients, [
    ...CLINICAL.map(getNumericColumn),
    ...noise.map(() => patients.map(() => random.drawNormal())),
  ]);
  const candidates = stackRows(factors, others);
  return { candidates, years: getNumericColumn("years"), events: getNumericColumn("event") };
}

export default (async () => {
  const data = createCohort();
  const { cost, output } = await timeInSubprocess(runWeibullSearch, data);
  const scores = [`ours ${output.toFixed(3)}`];
  const theirs = await withPeer(SSS_PEER, async (program) => {
    const costModel = await fitLinearCost(PEER_ITERATIONS, async (iterations) => {
      const run = await runSss(program, data, { ...settings, iterations });
      scores[1] = `SSS ${run.bestScore.toFixed(3)}`;
      return run.cost;
    });
    return costModel.extrapolate(settings.iterations);
  });
  const work = `Weibull search, ${data.years.length} × ${CANDIDATES}`;
  const notes = [`Log score of the best model: ${scores.join(", ")}.`];
  return { comparisons: [{ work, ours: cost, peer: SSS_PEER, theirs, target: 300, notes }] };
}) satisfies Benchmark;
