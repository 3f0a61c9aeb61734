import { getInterleavedOffset, interleaveGenes } from "@metafactor/kernels";
import { centerVector, computeMean, createRange } from "@metafactor/matrix";
import { runPilotChain } from "../pilot";
import { createPoeSampler } from "../sampler";

/** Frequent outer classes and narrow limits, so that values often cross a class boundary. */
export const TEST_PRIOR = {
  effectSpread: 0.6,
  mean: 0.5,
  meanSpread: [0.2, 0.8],
  shape: [2, 8],
  precision: [0.7, 3],
  logOdds: [-2.5, 0],
  logOddsSpread: [0.5, 1.5],
  excess: [0.2, 2],
};
/** The second group of four genes is not full, and two samples are known normals. */
const SIZE = { genes: 5, samples: 9, free: 7 };
const SIDES = [0, 1];

const mapGenes = (value) => Float32Array.from({ length: SIZE.genes }, (_, g) => value(g));
const TUNING = {
  metric: [0.3, 0.05, 0.25, 0, -0.1, 0.7, 0, -0.1, 0.1, 0.7].map((value) => mapGenes(() => value)),
  steps: new Float64Array(SIZE.samples).fill(0.6),
  evidence: SIDES.map(() => ({
    information: mapGenes((g) => 0.3 * g),
    pull: mapGenes((g) => 0.5 - 0.4 * g),
    cost: mapGenes((g) => 0.2 * g),
  })),
};

function drawState(random) {
  const drawInRange = ([lower, upper]) => lower + (upper - lower) * random.drawUniform();
  const drawLogUniform = (bounds) => Math.exp(drawInRange(bounds.map(Math.log)));
  const shape = drawLogUniform(TEST_PRIOR.shape);
  const population = {
    mean: TEST_PRIOR.mean * random.drawNormal(),
    meanSpread: drawLogUniform(TEST_PRIOR.meanSpread),
    shape,
    rate: shape / drawLogUniform(TEST_PRIOR.precision),
    logOdds: SIDES.map(() => drawInRange(TEST_PRIOR.logOdds)),
    logOddsSpread: SIDES.map(() => drawLogUniform(TEST_PRIOR.logOddsSpread)),
    excess: SIDES.map(() => drawLogUniform(TEST_PRIOR.excess)),
  };
  const logSd = mapGenes(() => -0.5 * Math.log(random.drawGamma(shape) / population.rate));
  const limit = population.excess.map((excess) =>
    mapGenes((g) => 3 * Math.exp(logSd[g]) - excess * Math.log(random.drawUniform())),
  );
  const drawLogOdds = (side) =>
    population.logOdds[side] + population.logOddsSpread[side] * random.drawNormal();
  return {
    population,
    effects: centerVector(
      Float32Array.from(
        createRange(SIZE.samples),
        () => TEST_PRIOR.effectSpread * random.drawNormal(),
      ),
    ),
    genes: {
      mean: [mapGenes(() => population.mean + population.meanSpread * random.drawNormal())],
      logSpread: [logSd],
      limit,
      logHeight: SIDES.map((side) => mapGenes((g) => drawLogOdds(side) - Math.log(limit[side][g]))),
      momentum: createRange(4).map(() => mapGenes(() => random.drawNormal())),
    },
  };
}

const computeGeneOdds = (genes, g) =>
  SIDES.map((side) => Math.exp(genes.logHeight[side][g]) * genes.limit[side][g]);

function drawProblem({ genes, effects }, random) {
  const rows = createRange(SIZE.genes).map((g) =>
    effects.map((effect, i) => {
      const side = i < SIZE.free ? random.drawCategorical([...computeGeneOdds(genes, g), 1]) : 2;
      const residual =
        side === 2
          ? Math.exp(genes.logSpread[0][g]) * random.drawNormal()
          : (1 - 2 * side) * genes.limit[side][g] * random.drawUniform();
      return genes.mean[0][g] + effect + residual;
    }),
  );
  const cells = { ...SIZE, values: interleaveGenes(SIZE.genes, SIZE.samples, (g) => rows[g]) };
  return { cells, prior: TEST_PRIOR, tuning: TUNING };
}

function computeStatistics({ genes, effects, population }, { cells }) {
  const sds = genes.logSpread[0].map(Math.exp);
  const residuals = createRange(SIZE.genes).map((g) =>
    effects.map(
      (effect, i) =>
        cells.values[getInterleavedOffset(g, SIZE.samples) + 4 * i] - effect - genes.mean[0][g],
    ),
  );
  const computeMisfit = (from, to) =>
    computeMean(
      mapGenes((g) =>
        computeMean(residuals[g].slice(from, to).map((r) => Math.log1p((r / sds[g]) ** 2))),
      ),
    );
  const sides = SIDES.flatMap((side) => {
    const margins = mapGenes(
      (g) =>
        genes.limit[side][g] -
        Math.max(...residuals[g].slice(0, SIZE.free).map((r) => (1 - 2 * side) * r)),
    );
    return Object.entries({
      logOdds: computeMean(mapGenes((g) => Math.log(computeGeneOdds(genes, g)[side]))),
      excess: computeMean(mapGenes((g) => Math.log1p(genes.limit[side][g] - 3 * sds[g]))),
      nearEdge: computeMean(margins.map((margin) => margin < 0.3)),
      outside: computeMean(margins.map((margin) => margin < 0)),
      typicalLogOdds: population.logOdds[side],
      logOddsSpread: population.logOddsSpread[side],
      typicalExcess: Math.log(population.excess[side]),
    }).map(([name, value]) => [`${name} ${side}`, value]);
  });
  return {
    ...Object.fromEntries(sides),
    typicalMean: population.mean ** 2,
    meanSpread: population.meanSpread,
    shape: population.shape,
    rate: Math.log(population.rate),
    mean: computeMean(genes.mean[0].map(Math.abs)),
    logSpread: computeMean(genes.logSpread[0]),
    effects: computeMean(effects.map(Math.abs)),
    misfit: computeMisfit(0, SIZE.free),
    normalMisfit: computeMisfit(SIZE.free, SIZE.samples),
  };
}

export const smallPoeModel = {
  /** Without a state, the pilot chain provides the initial values. */
  sampler: (arena, random, problem, state) =>
    createPoeSampler(
      arena,
      random,
      problem,
      state ?? runPilotChain(problem.cells, TEST_PRIOR, random).start,
    ),
  drawState,
  drawProblem,
  statistics: computeStatistics,
};

const TYPICAL_PARAMETERS = {
  mean: Float64Array.from(mapGenes((g) => 0.1 * g - 0.2)),
  spread: Float64Array.from(mapGenes((g) => 0.6 + 0.1 * g)),
};

/** Adds the limit jumps, which the pilot enables only for a large cohort. */
export const poeModelWithJumps = {
  ...smallPoeModel,
  drawProblem: (state, random) => ({
    ...drawProblem(state, random),
    tuning: { ...TUNING, bulk: TYPICAL_PARAMETERS },
  }),
};
