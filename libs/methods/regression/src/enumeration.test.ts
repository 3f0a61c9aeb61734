import { SpikeSlab, VectorRandom, withArena } from "@metafactor/kernels";
import {
  computeCholesky,
  computeDotProduct,
  computeLogDeterminant,
  createRange,
  solveCholesky,
  computeSum,
} from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { expect, it } from "vitest";

const [TERMS, SAMPLES, VARIABLES, SWEEPS] = [5, 12, 7, 20_000];
const [SHAPE, RATE] = [2, 1];
const random = new RandomGenerator("enumeration");
const shared = createRange(SAMPLES).map(() => random.drawNormal());
const design = createRange(TERMS).map(() => shared.map((value) => value + random.drawNormal()));
const slabs = createRange(TERMS).map((term) => ({ logOdds: -term / 2, variance: 0.5 + term / 4 }));
const variables = createRange(VARIABLES).map((variable) =>
  design[variable % TERMS].map((value) => (variable / 6) * value + random.drawNormal()),
);

/** Sums over all 32 models in double precision, and over the noise precision on a fine grid. */
function enumeratePosterior(values) {
  const nodes = createRange(2 ** TERMS).flatMap((model) => {
    const included = createRange(TERMS).filter((term) => (model >> term) & 1);
    return createRange(120).map((step) => {
      const precision = Math.exp(-5 + step / 15);
      const getPrecisionEntry = (a, b) =>
        precision * computeDotProduct(design[a], design[b]) + (a === b) / slabs[a].variance;
      const lower = Float64Array.from(
        included.flatMap((a) => included.map((b) => getPrecisionEntry(a, b))),
      );
      const cross = Float64Array.from(
        included,
        (term) => precision * computeDotProduct(design[term], values),
      );
      const mean = cross.slice();
      computeCholesky(lower, included.length);
      solveCholesky(lower, included.length, mean);
      const logWeight =
        (SHAPE + SAMPLES / 2) * Math.log(precision) -
        precision * (RATE + computeDotProduct(values, values) / 2) +
        computeSum(
          included.map((term) => slabs[term].logOdds - Math.log(slabs[term].variance) / 2),
        ) +
        (computeDotProduct(cross, mean) - computeLogDeterminant(lower, included.length)) / 2;
      return { used: included, mean, precision, weight: Math.exp(logWeight) };
    });
  });
  const computeExpectation = (f) =>
    computeSum(nodes.map((node) => node.weight * f(node))) /
    computeSum(nodes.map(({ weight }) => weight));
  return {
    probability: createRange(TERMS).map((term) =>
      computeExpectation(({ used: included }) => +included.includes(term)),
    ),
    mean: createRange(TERMS).map((term) =>
      computeExpectation(({ used: included, mean }) => mean[included.indexOf(term)] ?? 0),
    ),
    noiseVariance: [computeExpectation(({ precision }) => 1 / precision)],
  };
}

/**
 * Sums over each coefficient's spike and a grid on its Cauchy density, with the noise precision
 * integrated out analytically. It does not use the scale mixture that the kernel samples.
 */
function integrateCauchyPosterior(terms, values) {
  const STEP = 0.06;
  const grids = terms.map((_, term) => {
    const { logOdds, variance } = slabs[term];
    // With β = scale × sinh(t), the Cauchy measure is dt / (π cosh t).
    const slabNodes = createRange(120).map((index) => {
      const t = (index - 59.5) * STEP;
      const mass = (Math.exp(logOdds) * STEP) / (Math.PI * Math.cosh(t));
      return { coefficient: Math.sqrt(variance) * Math.sinh(t), mass };
    });
    return [{ coefficient: 0, mass: 1 }, ...slabNodes];
  });
  const gram = terms.map((a) => terms.map((b) => computeDotProduct(a, b)));
  const cross = terms.map((term) => computeDotProduct(term, values));
  const sumOfSquares = computeDotProduct(values, values);
  const shape = SHAPE + SAMPLES / 2;
  const sums = { probability: [0, 0, 0], mean: [0, 0, 0], noiseVariance: [0] };
  let totalWeight = 0;
  for (const first of grids[0]) {
    for (const second of grids[1]) {
      for (const third of grids[2]) {
        const coefficients = [first.coefficient, second.coefficient, third.coefficient];
        let residualSquares = sumOfSquares;
        for (let i = 0; i < 3; i++) {
          residualSquares -= 2 * coefficients[i] * cross[i];
          for (let j = 0; j < 3; j++)
            residualSquares += coefficients[i] * gram[i][j] * coefficients[j];
        }
        const rate = RATE + residualSquares / 2;
        const weight = first.mass * second.mass * third.mass * rate ** -shape;
        totalWeight += weight;
        sums.noiseVariance[0] += (weight * rate) / (shape - 1);
        for (let i = 0; i < 3; i++) {
          if (coefficients[i] !== 0) sums.probability[i] += weight;
          sums.mean[i] += weight * coefficients[i];
        }
      }
    }
  }
  return Object.fromEntries(
    Object.entries(sums).map(([name, totals]) => [name, totals.map((x) => x / totalWeight)]),
  );
}

function expectExactMeans(slabFamily, terms, responses, computeExactMeans) {
  withArena((arena) => {
    const variates = new VectorRandom(arena, random);
    const kernel = new SpikeSlab(arena, terms.length, responses.length, variates, slabFamily);
    kernel.gram.write(terms.flatMap((a) => terms.map((b) => computeDotProduct(a, b))));
    kernel.cross.write(
      terms.flatMap((term) => responses.map((values) => computeDotProduct(term, values))),
    );
    kernel.sumOfSquares.set(responses.map((values) => computeDotProduct(values, values)));
    kernel.precision.getRow(0).fill(1);
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      kernel.drawCoefficients(random.shuffle(createRange(terms.length)), slabs);
      kernel.drawPrecision(SHAPE + SAMPLES / 2, RATE);
    }
    responses.forEach((values, variable) => {
      for (const [name, means] of Object.entries(computeExactMeans(values))) {
        means.forEach((value, term) => {
          const sampled = kernel.sums[name].getRow(term)[variable] / SWEEPS;
          expect(Math.abs(sampled - value), name).toBeLessThan(0.015);
        });
      }
    });
  });
}

it("the single-precision sweep agrees with exact enumeration of correlated terms", () => {
  expectExactMeans("normal", design, variables, enumeratePosterior);
});

it("the Cauchy sweep agrees with enumeration and quadrature, also in the slab's tail", () => {
  const terms = design.slice(0, 3);
  const responses = [0, 0.2, 0.4, 0.7, 1, 2, -3].map((effect, index) =>
    terms[index % 3].map((value) => effect * value + random.drawNormal()),
  );
  expectExactMeans("cauchy", terms, responses, (values) => integrateCauchyPosterior(terms, values));
});
