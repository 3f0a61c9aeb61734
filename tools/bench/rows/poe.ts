import {
  type Matrix,
  computeMean,
  computeMedian,
  createRange,
  getRows,
  selectRows,
  computeStandardDeviation,
} from "@metafactor/matrix";
import { fitPoe, poeSettings } from "@metafactor/poe";
import { createInlineRunner } from "@metafactor/task";
import { simulateMixture } from "../../../libs/methods/poe/src/test/simulated";
import { computeMeanDifference } from "../agreement";
import { fitLinearCost } from "../cost";
import { formatDimensions } from "../inputs";
import { formatNumber, formatSeconds } from "../markdown";
import { timeInSubprocess } from "../measure";
import { META_ARRAY_PEER, META_ARRAY_DRAWS, runMetaArray } from "../peers/meta-array";
import { withPeer } from "../peers/peer";
import type { Benchmark } from "../benchmark";

const PEER_DRAWS = [20, 100] as const;
/** The number of genes on which metaArray runs its default number of draws. */
const SUBSET_GENE_COUNT = 500;

export async function runPoeTransform(input: {
  expression: Matrix;
  seed: number;
  settings: object;
}) {
  const { run, load, save } = createInlineRunner();
  const data = { expression: await save(input.expression) };
  const settings = poeSettings.parse(input.settings);
  const { fit, convergence } = await fitPoe(run, data, settings, String(input.seed));
  return { poe: (await load(fit)).poe.values, convergence };
}

export default (async () => {
  const { expression, classes } = simulateMixture(2555, 98);
  // metaArray expects its caller to centre and scale each gene.
  for (const row of getRows(expression)) {
    const [centre, scale] = [computeMedian(row), computeStandardDeviation(row)];
    row.set(row.map((value) => (value - centre) / scale));
  }
  const subset = selectRows(expression, createRange(SUBSET_GENE_COUNT));
  const formatSquaredError = (poe: Float64Array) =>
    formatNumber(computeMean(poe.map((value, cell) => (value - classes.values[cell]) ** 2)), 4);

  const fullFit = await timeInSubprocess(runPoeTransform, { expression, seed: 1, settings: {} });
  const { converged, chains, sweeps } = fullFit.output.convergence;
  // Limit the subset's fits to the sweep count of the timed fit.
  const fitSubset = async (seed: number) =>
    (
      await timeInSubprocess(runPoeTransform, {
        expression: subset,
        seed,
        settings: { maxSweeps: sweeps },
      })
    ).output.poe;
  const ours = [await fitSubset(1), await fitSubset(2)];
  const notes = [
    `Ours ran ${chains} chains of ${sweeps} sweeps.`,
    `On ${SUBSET_GENE_COUNT} genes its squared error against the true classes is ${formatSquaredError(ours[0])}.`,
  ];

  const theirs = await withPeer(META_ARRAY_PEER, async (library) => {
    const runMcmc = (x: Matrix, draws: number, seed = 1) =>
      runMetaArray(library, x, `set.seed(${seed}); as.matrix(poe.mcmc(x, M = ${draws})$poe)`);
    const runEm = (x: Matrix) => runMetaArray(library, x, "poe.em(x, NULL)$data");
    const costModel = await fitLinearCost(
      PEER_DRAWS,
      async (n) => (await runMcmc(expression, n)).cost,
    );
    const [a, b] = [
      await runMcmc(subset, META_ARRAY_DRAWS, 1),
      await runMcmc(subset, META_ARRAY_DRAWS, 2),
    ];
    const { output, cost } = await runEm(expression);
    notes.push(
      `That of poe.mcmc is ${formatSquaredError(a.output)}.`,
      `That of poe.em is ${formatSquaredError(output.subarray(0, subset.values.length))}, and it takes ${formatSeconds(cost.cpuSeconds)} for all genes.`,
    );
    return {
      cost: costModel.extrapolate(META_ARRAY_DRAWS),
      error: computeMeanDifference(a.output, b.output),
    };
  });

  return {
    comparisons: [
      {
        work: `POE, ${formatDimensions(expression)}`,
        ours: fullFit.cost,
        peer: META_ARRAY_PEER,
        theirs: theirs?.cost,
        target: 50,
        error: { ours: computeMeanDifference(ours[0], ours[1]), theirs: theirs?.error },
        converged,
        notes,
      },
    ],
  };
}) satisfies Benchmark;
