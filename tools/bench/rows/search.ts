import { factorSettings, searchFactors, searchSettings } from "@metafactor/factor";
import {
  type Matrix,
  createIndexMap,
  createRange,
  selectRows,
  stackRows,
  standardizeRows,
} from "@metafactor/matrix";
import { formatRecoveredCount, matchFactors } from "../agreement";
import { combineCosts, fitLinearCost } from "../cost";
import {
  type PreparedExpression,
  createPaperSimulation,
  getTrueScores,
  computeTrueSignatureScores,
  prepareExpression,
} from "../inputs";
import { formatSeconds } from "../markdown";
import { createMeteredRunner, timeInSubprocess } from "../measure";
import { BFRM_PEER, BFRM_SWEEPS, createBfrmFactorModel, runBfrm } from "../peers/bfrm";
import { withPeer } from "../peers/peer";
import type { ResourceUsage, Benchmark } from "../benchmark";

const settings = { ...factorSettings.parse({}), ...searchSettings.parse({ restarts: 1 }) };
/**
 * BFRM fits twice per round: to test a new factor, and for the resulting model. Neither is
 * warm-started.
 */
const PEER_FITS_PER_ROUND = 2;
const PEER_SWEEPS = [35, 175] as const;
const SIZES_TIMED = 4;

export async function runFactorSearch({
  expression,
  controls,
  signatures,
}: PreparedExpression & { signatures: Matrix }) {
  const { run, load, save, costs } = createMeteredRunner();
  const cohort = {
    expression: await save(expression),
    controls: await save(controls),
    signatures: await save(signatures),
    anchors: signatures.rowIds,
  };
  const { fit, convergence } = await searchFactors(run, cohort, settings, "1");
  return { fit: await load(fit), convergence, finalFit: costs["factor fit"] };
}

/**
 * Estimates BFRM's cost to reach `model` in the minimum number of rounds, with variables and
 * factors added at a constant rate. One fit is timed at the midpoint of each of `SIZES_TIMED` equal
 * intervals.
 */
async function estimateBfrmSearchCost(
  program: string,
  model: PreparedExpression,
  anchors: number,
  factors: number,
) {
  const variables = model.expression.rowIds.length;
  const rounds = Math.ceil((variables - anchors) / settings.genesPerRound);
  const fits: [number, ResourceUsage][] = [];
  for (const interval of createRange(SIZES_TIMED)) {
    const interpolateSize = (end: number) =>
      Math.round(anchors + ((end - anchors) * (interval + 0.5)) / SIZES_TIMED);
    const expression = selectRows(model.expression, createRange(interpolateSize(variables)));
    const midpointModel = createBfrmFactorModel(
      { ...model, expression },
      interpolateSize(factors),
      settings.gaussian,
    );
    const costModel = await fitLinearCost(PEER_SWEEPS, async (sweeps) => {
      return (await runBfrm(program, midpointModel, sweeps)).cost;
    });
    fits.push([(PEER_FITS_PER_ROUND * rounds) / SIZES_TIMED, costModel.extrapolate(BFRM_SWEEPS)]);
  }
  return { ...combineCosts(...fits), extrapolated: true };
}

export default (async () => {
  const simulation = createPaperSimulation();
  const { expression, controls } = prepareExpression(simulation.studies[1], 4);
  const signatures = computeTrueSignatureScores(simulation, expression);
  const { output, cost } = await timeInSubprocess(runFactorSearch, {
    expression,
    controls,
    signatures,
  });
  const { fit, convergence, finalFit } = output;

  const candidates = stackRows(signatures, expression);
  const indexById = createIndexMap(candidates.rowIds);
  const selectedRows = fit.loadings.rowIds.map((id) => indexById.get(id)!);
  const model = { expression: standardizeRows(selectRows(candidates, selectedRows)), controls };
  const theirs = await withPeer(BFRM_PEER, (program) =>
    estimateBfrmSearchCost(program, model, signatures.rowIds.length, fit.factors.length),
  );

  const recovered = formatRecoveredCount(matchFactors(getTrueScores(simulation), fit.scores));
  const comparison = {
    work: `One search, ${candidates.rowIds.length.toLocaleString("en")} candidates`,
    ours: cost,
    peer: BFRM_PEER,
    theirs,
    target: 500,
    converged: convergence.converged,
    notes: [
      `Ours reached ${selectedRows.length} variables and ${fit.factors.length} factors, and recovered ${recovered} planted ones.`,
      `Its final fit took ${formatSeconds(finalFit.cpuSeconds)} of the time.`,
    ],
  };
  return { comparisons: [comparison] };
}) satisfies Benchmark;
