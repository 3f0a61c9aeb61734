// The regression's power at a true false discovery rate of 5%, beside limma's.
import { computeMean, createRange, stackRows, computeStandardDeviation } from "@metafactor/matrix";
import { RandomGenerator, deriveSubstream } from "@metafactor/mcmc";
import { SIGNATURE_THRESHOLD } from "@metafactor/regression";
import {
  computePower,
  effectSamplers,
  type SimulatedExperiment,
  simulateExperiment,
} from "../../../libs/methods/regression/src/test/experiment";
import { withPeer } from "../peers/peer";
import { timeRExpression } from "../peers/r";
import type { PeerProgram, Benchmark } from "../benchmark";
import { runRegression } from "./regression";

const LIMMA: PeerProgram = { name: "limma", variable: "BENCH_LIMMA" };
const GENE_COUNT = 5000;
const GROUP_SIZES = [3, 4, 10];
const REPLICATE_COUNT = 10;

const formatPercent = (fraction: number) => (100 * fraction).toFixed(1);

/** Each experiment's power, and the false discovery rate of all calls at the signature threshold. */
async function measureRegression(experiments: SimulatedExperiment[]) {
  const powers: number[] = [];
  const calledEffects: number[] = [];
  for (const [seed, { expression, design, effects }] of experiments.entries()) {
    const { probability } = await runRegression({ expression, terms: design, seed, settings: {} });
    powers.push(computePower(probability, effects));
    calledEffects.push(...effects.filter((_, gene) => probability[gene] > SIGNATURE_THRESHOLD));
  }
  return {
    powers,
    falseDiscoveryRate: computeMean(calledEffects.map((effect) => Number(effect === 0))),
  };
}

/** Genes are ranked by the P value of `eBayes`, which gets `options` as its further arguments. */
async function measureLimmaPower(
  rscript: string,
  experiments: SimulatedExperiment[],
  options: string,
) {
  const x = stackRows(...experiments.map(({ expression }) => expression));
  const fit = `eBayes(lmFit(x[offset + 1:${GENE_COUNT}, ], cbind(1, t(design))), ${options})`;
  const { output } = await timeRExpression(rscript, {
    inputs: { x, design: experiments[0].design },
    setup: "library(limma)",
    timed: `t(sapply(seq(0, nrow(x) - 1, ${GENE_COUNT}), function(offset) -${fit}$p.value[, 2]))`,
  });
  return experiments.map(({ effects }, index) =>
    computePower(output.subarray(index * GENE_COUNT, (index + 1) * GENE_COUNT), effects),
  );
}

export default (async () => {
  const rows: string[][] = [];
  for (const [name, drawEffect] of Object.entries(effectSamplers)) {
    for (const groupSize of GROUP_SIZES) {
      const experiments = createRange(REPLICATE_COUNT).map((replicate) => {
        const random = new RandomGenerator(deriveSubstream("power", name, groupSize, replicate));
        return simulateExperiment(random, GENE_COUNT, groupSize, drawEffect);
      });
      const { powers, falseDiscoveryRate } = await measureRegression(experiments);
      const limmaCells = await withPeer(LIMMA, async (rscript) => {
        const plain = await measureLimmaPower(rscript, experiments, "trend = FALSE");
        const robust = await measureLimmaPower(rscript, experiments, "trend = TRUE, robust = TRUE");
        const differences = powers.map((power, index) => power - plain[index]);
        const standardError = computeStandardDeviation(differences) / Math.sqrt(REPLICATE_COUNT);
        const difference = `${formatPercent(computeMean(differences))} ± ${formatPercent(standardError)}`;
        return [formatPercent(computeMean(plain)), formatPercent(computeMean(robust)), difference];
      });
      const design = `${groupSize} v ${groupSize}`;
      rows.push([
        name,
        design,
        formatPercent(falseDiscoveryRate),
        formatPercent(computeMean(powers)),
        ...(limmaCells ?? ["", "", ""]),
      ]);
    }
  }
  const header = [
    "Effects",
    "Samples",
    "FDR of calls",
    "Power",
    "limma",
    "limma, trend and robust",
    "Ours − limma",
  ];
  return { tables: [{ header, rows }] };
}) satisfies Benchmark;
