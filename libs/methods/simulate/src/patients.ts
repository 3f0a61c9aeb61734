import type { RandomGenerator } from "@metafactor/mcmc";
import type { SimulatedFactors } from "./factors";
import type { SimulatedTable } from "./types";
import { drawUniformBetween, drawLogNormal, formatNumberedId, roundToDecimals } from "./variates";

export type TimeUnit = "years" | "months" | "days";

/** The covariates of the Miller cohort (Merl et al., 2009, section 4.1). */
export const clinicalCovariates = ["grade", "er", "node", "p53", "pgr", "size", "age"];

/** For a positive node, per millimetre of tumour, and per standard deviation of the factor. */
export const logHazardRatios = { node: 1, size: 0.04, prognosticFactor: 0.75 };

const WEIBULL_SHAPE = 1.1;
/** The Weibull scale for a node-negative patient with the median tumor size. */
const WEIBULL_SCALE_YEARS = 30;
const MEDIAN_SIZE = 20;
export const UNITS_PER_YEAR = { years: 1, months: 12, days: 365.25 };

/** Draws the clinical table. `scores` holds one array of patient scores per factor. */
export function drawPatients(
  study: string,
  unit: TimeUnit,
  { proliferation, subtype }: SimulatedFactors,
  scores: Float64Array[],
  random: RandomGenerator,
): SimulatedTable {
  const maskRandomly = <T>(value: T) => (random.drawUniform() < 0.015 ? null : value);
  const rows = Array.from(scores[scores.length - 1], (prognosticScore, i) => {
    const drawNoisyScore = (factor: number, noise: number) =>
      scores[factor][i] + noise * random.drawNormal();
    const severity = drawNoisyScore(proliferation, 0.8);
    const size = roundToDecimals(drawLogNormal(random, MEDIAN_SIZE, 0.42), 0);
    const node = Number(random.drawUniform() < (size > MEDIAN_SIZE ? 0.42 : 0.26));

    const logHazard =
      logHazardRatios.node * node +
      logHazardRatios.size * (size - MEDIAN_SIZE) +
      logHazardRatios.prognosticFactor * prognosticScore;
    const logExponential = Math.log(-Math.log(random.drawUniform()));
    const death = WEIBULL_SCALE_YEARS * Math.exp((logExponential - logHazard) / WEIBULL_SHAPE);
    const censoringTime =
      random.drawUniform() < 0.15
        ? drawUniformBetween(random, 0.5, 9)
        : drawUniformBetween(random, 9, 13);

    return [
      formatNumberedId(`${study}_`, i, 3),
      roundToDecimals(
        Math.min(death, censoringTime) * UNITS_PER_YEAR[unit],
        unit === "days" ? 0 : 2,
      ),
      Number(death <= censoringTime),
      maskRandomly(severity < -0.8 ? "G1" : severity < 1 ? "G2" : "G3"),
      maskRandomly(Number(drawNoisyScore(subtype, 0.3) > -0.8)),
      node,
      Number(drawNoisyScore(proliferation, 1.2) > 1.15),
      Number(drawNoisyScore(subtype, 0.8) > -0.6),
      size,
      roundToDecimals(28 + 65 * random.drawBeta(3, 2.7), 0),
    ];
  });
  return { header: ["sample", unit, "event", ...clinicalCovariates], rows };
}
