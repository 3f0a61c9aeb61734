import {
  createMatrixFromRows,
  computeMean,
  createRange,
  getRow,
  computeStandardDeviation,
} from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { createInlineRunner } from "@metafactor/task";
import { describe, expect, it } from "vitest";
import { fitRegression } from "./fit";
import { regressionSettings } from "./settings";
import { computePower, effectSamplers, NOISE_PRIOR, simulateExperiment } from "./test/experiment";

async function fitExperiment({ expression, design }, settings = {}) {
  const { run, load, save } = createInlineRunner();
  const data = { expression: await save(expression), design: await save(design) };
  const fitted = await fitRegression(run, data, regressionSettings.parse(settings), "test");
  expect(fitted.convergence.converged).toBe(true);
  return load(fitted.fit);
}

const STRONG_GENE_COUNT = 20;

/**
 * Group 0 is the control, and each other group is a term. The first genes are noisy and respond to
 * every term by 2 to 6. Of the other effects, 30% are N(0, 0.3²).
 */
function simulateStrongResponders(groupCount, groupSize) {
  const random = new RandomGenerator("strong responders");
  const groups = createRange(groupCount * groupSize).map((sample) =>
    Math.floor(sample / groupSize),
  );
  const rows = createRange(3000).map((gene) => {
    const isStrong = gene < STRONG_GENE_COUNT;
    const noise = isStrong ? 0.45 : Math.sqrt(0.04 / random.drawGamma(2));
    const effects = createRange(groupCount).map((group) => {
      if (group === 0) return 0;
      if (isStrong) return 2 + (4 * gene) / (STRONG_GENE_COUNT - 1);
      return random.drawUniform() < 0.3 ? 0.3 * random.drawNormal() : 0;
    });
    return groups.map((group) => 8 + effects[group] + noise * random.drawNormal());
  });
  const samples = createRange(groups.length).map(String);
  const terms = createRange(groupCount - 1).map((term) =>
    groups.map((group) => +(group === term + 1)),
  );
  return {
    expression: createMatrixFromRows(createRange(rows.length).map(String), samples, rows),
    design: createMatrixFromRows(createRange(terms.length).map(String), samples, terms),
    getObservedDifference(gene, term) {
      const getGroupMean = (group) =>
        computeMean(rows[gene].filter((_, index) => groups[index] === group));
      return getGroupMean(term + 1) - getGroupMean(0);
    },
  };
}

describe("a few genes with large effects among many with small effects", () => {
  it.each([
    { groupCount: 2, groupSize: 4, firstGene: 4 },
    { groupCount: 4, groupSize: 4, firstGene: 12 },
  ])("keep their effects in $groupCount groups", async ({ groupCount, groupSize, firstGene }) => {
    const experiment = simulateStrongResponders(groupCount, groupSize);
    const { probability, effect } = await fitExperiment(experiment);
    for (let gene = firstGene; gene < STRONG_GENE_COUNT; gene++) {
      for (const term of createRange(groupCount - 1)) {
        expect(getRow(probability, gene)[term]).toBeGreaterThan(0.95);
        const ratio = getRow(effect, gene)[term] / experiment.getObservedDifference(gene, term);
        expect(Math.abs(ratio - 1)).toBeLessThan(0.25);
      }
    }
  });

  it("are absorbed by their noise variances under the paper's normal slab", async () => {
    const { effect } = await fitExperiment(simulateStrongResponders(2, 4), { slab: "normal" });
    expect(effect.values[STRONG_GENE_COUNT - 1]).toBeLessThan(1);
  });
});

/** limma's statistic, given the true noise prior in place of an estimate. */
function computeModeratedT(values, groupSize) {
  const groups = [values.subarray(0, groupSize), values.subarray(groupSize)];
  const residualSquares =
    (groupSize - 1) *
    (computeStandardDeviation(groups[0]) ** 2 + computeStandardDeviation(groups[1]) ** 2);
  const priorSquares = NOISE_PRIOR.degreesOfFreedom * NOISE_PRIOR.variance;
  const variance =
    (priorSquares + residualSquares) / (NOISE_PRIOR.degreesOfFreedom + 2 * groupSize - 2);
  return (computeMean(groups[1]) - computeMean(groups[0])) / Math.sqrt((2 * variance) / groupSize);
}

describe.each(["10% log-uniform", "30% up to 0.6, 1% from 2"])("effects that are %s", (name) => {
  const GROUP_SIZE = 3;
  const simulate = (seed) =>
    simulateExperiment(
      new RandomGenerator(`${name}/${seed}`),
      3000,
      GROUP_SIZE,
      effectSamplers[name],
    );

  it("have estimates that increase with the true effect", async () => {
    const experiment = simulate(0);
    const { effect } = await fitExperiment(experiment);
    const edges = [0.1, 0.3, 2, 3, 4, 6];
    const binMeans = edges.slice(1).map((upper, bin) => {
      const estimates = experiment.effects.flatMap((truth, gene) =>
        Math.abs(truth) >= edges[bin] && Math.abs(truth) < upper
          ? [Math.sign(truth) * effect.values[gene]]
          : [],
      );
      return computeMean(estimates);
    });
    binMeans.slice(1).forEach((value, bin) => expect(value).toBeGreaterThan(binMeans[bin]));
    expect(binMeans.at(-1)).toBeGreaterThan(4);
  });

  it("are found with the power of a moderated t test, within sampling error", async () => {
    const differences = [];
    for (const experiment of createRange(5).map(simulate)) {
      const { expression, effects } = experiment;
      const { probability } = await fitExperiment(experiment);
      const tStatistics = effects.map((_, gene) =>
        Math.abs(computeModeratedT(getRow(expression, gene), GROUP_SIZE)),
      );
      differences.push(
        computePower(probability.values, effects) - computePower(tStatistics, effects),
      );
    }
    // The two rankings have equal power, so the mean difference of five experiments has either sign.
    expect(computeMean(differences)).toBeGreaterThan(-0.01);
  });
});
