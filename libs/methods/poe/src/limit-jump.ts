// Mode-jumping proposals for the limits. An outer class may be wide with low density, covering a
// gene's outliers, or narrow with high density, covering the shoulder of its distribution. In a
// large cohort the height is determined so precisely that updating the limit alone cannot cross
// between these modes.
import type { PoeKernel, PoePopulation } from "@metafactor/kernels";
import type { RandomGenerator } from "@metafactor/mcmc";

/**
 * Each gene's typical μ and σ. They only shape proposals, so any values leave the posterior exact.
 */
export interface TypicalGeneParameters {
  mean: Float64Array;
  spread: Float64Array;
}

/**
 * In σ from μ: where the outer class's density exceeds the middle class's, and the minimum proposed
 * limit.
 */
const CROSSOVER = 2.3;
const MIN_PROPOSED_LIMIT = 2.8;
/**
 * The decrease per unit of height in μ / σ² and in log σ / σ: the integrals of z and of (z² − 1) /
 * 2 from 0 to `CROSSOVER`.
 */
const MEAN_SHIFT = (CROSSOVER * CROSSOVER) / 2;
const LOG_SD_SHIFT = CROSSOVER * (MEAN_SHIFT / 3 - 1 / 2);
/**
 * The fraction of independence proposals that cover every value, and the expected fraction of
 * values that are then in the class.
 */
const COVERING_PROBABILITY = 1 / 3;
const OUTLIER_FRACTION = 1 / 200;
const MIN_RANGE = 0.2;
/** The range of the random-walk proposals' standard deviation. */
const STEP_SD_RANGE = [0.02, 0.3];
/** Each sweep makes one jump per this many samples, up to `MAX_JUMPS`. */
const SAMPLES_PER_JUMP = 800;
const MAX_JUMPS = 4;
const BREAKPOINT_SD = 3.15;

/**
 * Each gene's breakpoint. A limit shifts with 3σ only below it; beyond it, the data constrain the
 * limit.
 */
export function computeBreakpoints(
  { mean, spread: sd }: TypicalGeneParameters,
  side: number,
): Float64Array {
  return sd.map((value, g) => (1 - 2 * side) * mean[g] + BREAKPOINT_SD * value);
}

/**
 * Proposes the log distance from the crossover point to the class boundary. `minimum` is that of
 * the narrowest class, and `covering` that of a class that just covers every value. `logRatio` is
 * the log ratio of the forward to the reverse proposal density.
 */
type LimitProposer = (
  from: number,
  minimum: number,
  covering: number,
) => { to: number; logRatio: number };

function createRandomWalkProposer(random: RandomGenerator): LimitProposer {
  return (from) => {
    const step =
      STEP_SD_RANGE[0] *
      Math.exp(Math.log(STEP_SD_RANGE[1] / STEP_SD_RANGE[0]) * random.drawUniform());
    return { to: from + step * random.drawNormal(), logRatio: 0 };
  };
}

function createIndependenceProposer(random: RandomGenerator, samples: number): LimitProposer {
  const decay = Math.max(2, OUTLIER_FRACTION * samples);
  return (from, minimum, covering) => {
    const range = Math.max(covering - minimum, MIN_RANGE);
    const logDensity = (x: number) =>
      x > minimum + range
        ? Math.log(COVERING_PROBABILITY * decay) - decay * (x - minimum - range)
        : Math.log((1 - COVERING_PROBABILITY) / range);
    const to =
      random.drawUniform() < COVERING_PROBABILITY
        ? minimum + range - Math.log(random.drawUniform()) / decay
        : minimum + range * random.drawUniform();
    return { to, logRatio: logDensity(to) - logDensity(from) };
  };
}

/** Applies the mode-jumping moves. Call `kernel.refresh` with the same `population` first. */
export function applyLimitJumps(
  kernel: PoeKernel,
  population: PoePopulation,
  typical: TypicalGeneParameters,
  random: RandomGenerator,
): void {
  const samples = kernel.effects.length;
  const first = random.drawInteger(4);
  for (let move = 0; move < Math.min(samples / SAMPLES_PER_JUMP, MAX_JUMPS); move++) {
    const propose =
      (first + move) & 2
        ? createRandomWalkProposer(random)
        : createIndependenceProposer(random, samples);
    drawJump(kernel, population, typical, (first + move) % 2, propose, random);
  }
}

/**
 * A Metropolis step for the class boundary on `side`. The height changes to preserve the mass
 * beyond `CROSSOVER`, and μ and σ compensate for the mass within it. These are shears, so they add
 * no Jacobian.
 */
function drawJump(
  kernel: PoeKernel,
  population: PoePopulation,
  typical: TypicalGeneParameters,
  side: number,
  propose: LimitProposer,
  random: RandomGenerator,
): void {
  const sign = 1 - 2 * side;
  const [means, logSds] = [kernel.read("mean"), kernel.read("logSpread")];
  const [limits, otherLimits] = [kernel.read("limit", side), kernel.read("limit", 1 - side)];
  const [logHeights, extremes] = [kernel.read("logHeight", side), kernel.read("extreme", side)];

  const thresholds = typical.spread.map((sd, g) => {
    const crossover = sign * typical.mean[g] + CROSSOVER * sd;
    const minimum = Math.log((MIN_PROPOSED_LIMIT - CROSSOVER) * sd);
    const from = Math.log(sign * means[g] + limits[g] - crossover);
    const { to, logRatio } = propose(from, minimum, Math.log(Math.max(extremes[g] - crossover, 0)));
    if (!(Math.min(from, to) >= minimum)) return Infinity;

    const heightChange = Math.exp(logHeights[g]) * Math.expm1(from - to);
    const meanShift = MEAN_SHIFT * sd * sd * heightChange;
    const logSd = logSds[g] - LOG_SD_SHIFT * sd * heightChange;
    const limit = crossover + Math.exp(to) - sign * means[g] + meanShift;
    if (Math.min(limit, otherLimits[g] - meanShift) < 3 * Math.exp(logSd)) return Infinity;
    means[g] -= sign * meanShift;
    logSds[g] = logSd;
    logHeights[g] += from - to;
    limits[g] = limit;
    otherLimits[g] -= meanShift;
    return Math.log(random.drawUniform()) + logRatio + from - to;
  });

  kernel.proposePerGene(population, thresholds, () => {
    kernel.write("mean", 0, means);
    kernel.write("logSpread", 0, logSds);
    kernel.write("logHeight", side, logHeights);
    kernel.write("limit", side, limits);
    kernel.write("limit", 1 - side, otherLimits);
  });
}
