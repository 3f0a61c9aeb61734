import {
  type Matrix,
  createRange,
  selectRows,
  stackRows,
  standardizeRows,
} from "@metafactor/matrix";
import { fitRegression, regressionSettings } from "@metafactor/regression";
import { createInlineRunner } from "@metafactor/task";
import { computeMeanDifference } from "../agreement";
import { fitLinearCost } from "../cost";
import { getDesign, createPaperSimulation, prepareExpression, formatDimensions } from "../inputs";
import { formatNumber, formatSeconds } from "../markdown";
import { timeInSubprocess } from "../measure";
import { BFRM_PEER, BFRM_SWEEPS, createBfrmRegression, runBfrm } from "../peers/bfrm";
import { withPeer } from "../peers/peer";
import type { Benchmark } from "../benchmark";

/**
 * The paper's noise prior. With the normal slab, the only one in BFRM, both programs sample the
 * same posterior, so their errors are comparable.
 */
const NOISE_PRIOR = [2, 0.005] as const;
const PEER_SWEEPS = [14, 154] as const;
/** BFRM runs its default number of sweeps on one gene in every `SUBSET_STEP`. */
const SUBSET_STEP = 20;
/**
 * Candidate `maxSweeps`. The first that converges with no more error than BFRM is the equal-error
 * run.
 */
const MAX_SWEEPS_CANDIDATES = [100, 200, 400, 800];

export async function runRegression(input: {
  expression: Matrix;
  terms: Matrix;
  seed: number;
  settings: object;
}) {
  const { run, load, save } = createInlineRunner();
  const data = { expression: await save(input.expression), design: await save(input.terms) };
  const settings = regressionSettings.parse(input.settings);
  const { fit, convergence } = await fitRegression(run, data, settings, String(input.seed));
  return { probability: (await load(fit)).probability.values, convergence };
}

/** Measures metafactor's cost on `genes`, and its Monte Carlo error on `subset`. */
async function measureFit(genes: Matrix, subset: Matrix, terms: Matrix, maxSweeps?: number) {
  const timeFit = (expression: Matrix, seed: number, maxSweeps?: number) =>
    timeInSubprocess(runRegression, {
      expression,
      terms,
      seed,
      settings: { slab: "normal", noisePrior: NOISE_PRIOR, maxSweeps },
    });
  const { cost, output } = await timeFit(genes, 1, maxSweeps);
  // Limit the subset's fits to the sweep count of the timed fit.
  const { chains, sweeps, converged } = output.convergence;
  const [a, b] = [await timeFit(subset, 1, sweeps), await timeFit(subset, 2, sweeps)];
  const { probability } = a.output;
  const error = computeMeanDifference(probability, b.output.probability);
  return { cost, converged, probability, error, length: `${chains} chains of ${sweeps} sweeps` };
}

export default (async () => {
  const simulation = createPaperSimulation();
  const { expression, controls } = prepareExpression(simulation.studies[0], 3);
  // BFRM scales the terms itself.
  const terms = standardizeRows(stackRows(getDesign(simulation), controls));
  const subsetRows = createRange(expression.rowIds.length).filter((row) => row % SUBSET_STEP === 0);
  const subset = selectRows(expression, subsetRows);

  const theirs = await withPeer(BFRM_PEER, async (program) => {
    const run = (genes: Matrix, sweeps: number, seed?: number) =>
      runBfrm(program, createBfrmRegression(genes, terms, NOISE_PRIOR), sweeps, seed);
    const costModel = await fitLinearCost(
      PEER_SWEEPS,
      async (n) => (await run(expression, n)).cost,
    );
    const [a, b] = [await run(subset, BFRM_SWEEPS, 1), await run(subset, BFRM_SWEEPS, 2)];
    const error = computeMeanDifference(a.probability, b.probability);
    return { cost: costModel.extrapolate(BFRM_SWEEPS), error, probability: a.probability };
  });

  const createComparison = (
    name: string,
    ours: Awaited<ReturnType<typeof measureFit>>,
    ...notes: string[]
  ) => {
    const difference =
      theirs && formatNumber(computeMeanDifference(ours.probability, theirs.probability), 2);
    const agreement = difference ? `, and differs from BFRM by ${difference}` : "";
    return {
      work: `Regression, ${formatDimensions(expression)}, ${name}`,
      ours: ours.cost,
      peer: BFRM_PEER,
      theirs: theirs?.cost,
      target: 50,
      error: { ours: ours.error, theirs: theirs?.error },
      converged: ours.converged,
      notes: [`Ours ran ${ours.length}${agreement}.`, ...notes],
    };
  };

  const learned = await timeInSubprocess(runRegression, {
    expression,
    terms,
    seed: 1,
    settings: {},
  });
  const comparisons = [
    createComparison(
      "default length",
      await measureFit(expression, subset, terms),
      `With the default Cauchy slab and learned noise prior it takes ${formatSeconds(learned.cost.cpuSeconds)}.`,
    ),
  ];
  if (!theirs) return { comparisons };
  for (const maxSweeps of MAX_SWEEPS_CANDIDATES) {
    const ours = await measureFit(expression, subset, terms, maxSweeps);
    if (ours.converged && ours.error <= theirs.error) {
      return { comparisons: [...comparisons, createComparison("equal error", ours)] };
    }
  }
  return { comparisons };
}) satisfies Benchmark;
