import { computeDotProduct, createRange, scaleVector, computeSum } from "@metafactor/matrix";
import type { RandomGenerator } from "@metafactor/mcmc";
import type { Platform } from "./platform";
import type { TreatmentResponses } from "./responses";
import type { SimulationDimensions } from "./sizes";
import {
  drawUniformBetween,
  drawBimodal,
  drawHeavyTailed,
  formatNumberedId,
  sampleWithoutReplacement,
  drawSign,
  drawSkewed,
} from "./variates";

/** The tumor factors, in order: anchored, unanchored by descending size, and prognostic. */
export interface SimulatedFactors {
  names: string[];
  /** For each gene, its loading on every factor. A gene's variance is 1. */
  loadings: Float64Array[];
  /** For each factor, draws a score with mean 0 and variance 1. */
  distributions: ((random: RandomGenerator) => number)[];
  /** The indices of the factors that determine tumor grade and receptor status. */
  proliferation: number;
  subtype: number;
}

/** A map from gene index to loading. */
type Module = Map<number, number>;

const MIN_FACTOR_SIZE = 15;
/** The maximum fraction of a gene's variance that the factors explain. */
const MAX_EXPLAINED_FRACTION = 0.85;
/** The ratio of a pathway's contribution to its signature score to that of the other genes. */
const PATHWAY_TO_BACKGROUND = 1.85;
const PROGNOSTIC_LOADINGS = [0.84, 0.7, -0.62];
const PROGNOSTIC_ON_ANCHOR = 0.35;

export function drawFactors(
  size: SimulationDimensions,
  platform: Platform,
  responses: TreatmentResponses,
  random: RandomGenerator,
): SimulatedFactors {
  const { probeCounts, prognosticGenes } = platform;
  const genes = createRange(probeCounts.length).filter((gene) => !prognosticGenes.includes(gene));
  const anchored = createRange(size.anchors).map((term) =>
    drawAnchoredModule(computeGeneWeights(platform, responses, term), genes, random),
  );
  const count = size.factors - size.anchors - 1;
  const unanchored = createRange(count).map((index) => {
    const shrinkage = (Math.log(MIN_FACTOR_SIZE / size.largestFactor) * index) / (count - 1);
    const probes = Math.round(size.largestFactor * Math.exp(shrinkage));
    return drawOverlappingModule(
      probes,
      anchored[index % size.anchors],
      genes,
      probeCounts,
      random,
    );
  });
  const prognostic: Module = new Map();
  prognosticGenes.forEach((gene, index) => {
    prognostic.set(gene, PROGNOSTIC_LOADINGS[index]);
    anchored[0].set(gene, Math.sign(PROGNOSTIC_LOADINGS[index]) * PROGNOSTIC_ON_ANCHOR);
  });

  const modules = [...anchored, ...unanchored, prognostic];
  const loadings = probeCounts.map((_, gene) => {
    const row = Float64Array.from(modules, (module) => module.get(gene) ?? 0);
    return scaleVector(
      row,
      Math.min(1, Math.sqrt(MAX_EXPLAINED_FRACTION / computeDotProduct(row, row))),
    );
  });
  const drawStandardNormal = (source: RandomGenerator) => source.drawNormal();
  const subtype = size.anchors + 1;
  return {
    names: modules.map((_, index) => formatNumberedId("true_", index, 2)),
    loadings,
    distributions: modules.map((module, index) => {
      if (module === prognostic) return drawStandardNormal;
      return index === subtype
        ? drawBimodal
        : [drawStandardNormal, drawSkewed, drawStandardNormal, drawHeavyTailed, drawStandardNormal][
            index % 5
          ];
    }),
    proliferation: size.anchors,
    subtype,
  };
}

function drawStrength(random: RandomGenerator): number {
  return 0.25 + 0.65 * random.drawBeta(1.5, 1.8);
}

/**
 * Each gene's weight in a term's signature score: effect over noise variance, summed over its
 * probes.
 */
function computeGeneWeights(
  platform: Platform,
  { effects, noise }: TreatmentResponses,
  term: number,
) {
  const weights = new Float64Array(platform.probeCounts.length);
  platform.experimentProbes.forEach(({ gene, sensitivity }, index) => {
    weights[gene] += (effects[term][gene] * sensitivity) / (noise[index] * noise[index]);
  });
  return weights;
}

/**
 * Draws a module from a small subset of a signature's genes, with loadings of the same signs as
 * their experimental effects, plus genes that did not respond in the cell line.
 */
function drawAnchoredModule(
  weights: Float64Array,
  genes: number[],
  random: RandomGenerator,
): Module {
  const module: Module = new Map();
  let remainingSignal = PATHWAY_TO_BACKGROUND * Math.sqrt(computeDotProduct(weights, weights));
  for (const gene of random.shuffle(genes.filter((gene) => weights[gene] !== 0))) {
    if (remainingSignal <= 0) break;
    const loading = Math.sign(weights[gene]) * drawStrength(random);
    module.set(gene, loading);
    remainingSignal -= loading * weights[gene];
  }
  const unaffectedGenes = genes.filter((gene) => weights[gene] === 0);
  for (const gene of sampleWithoutReplacement(
    random,
    unaffectedGenes,
    Math.round(module.size * drawUniformBetween(random, 0.1, 1.2)),
  )) {
    module.set(gene, drawSign(random, 0.35) * drawStrength(random));
  }
  return module;
}

/** Draws a module of about `probes` probes, some of whose genes are also in `anchored`. */
function drawOverlappingModule(
  probes: number,
  anchored: Module,
  genes: number[],
  probeCounts: number[],
  random: RandomGenerator,
): Module {
  const expectedGenes = (probes * probeCounts.length) / computeSum(probeCounts);
  const sharedCount = Math.min(
    expectedGenes * drawUniformBetween(random, 0.15, 0.35),
    anchored.size / 5,
  );
  const negativeFraction = drawUniformBetween(random, 0.1, 0.5);
  const module: Module = new Map();
  for (const gene of [
    ...sampleWithoutReplacement(random, [...anchored.keys()], Math.max(2, Math.round(sharedCount))),
    ...sampleWithoutReplacement(random, genes, probes).filter((gene) => !anchored.has(gene)),
  ]) {
    if (probes <= 0) break;
    module.set(gene, drawSign(random, negativeFraction) * drawStrength(random));
    probes -= probeCounts[gene];
  }
  return module;
}
