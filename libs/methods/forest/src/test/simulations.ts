// The problems on which the forest is compared with ranger, by its test and by tools/bench/rows/forest.ts.
import { computeStandardScores } from "@metafactor/classifier";
import { createConcordanceCalculator } from "@metafactor/evaluation";
import { createMatrixFromRows, createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import type { Cohort } from "../forest-data";

/** The log hazard or log odds of a patient, from the genes' values. */
const SIGNALS = {
  linear: (x: number[]) => 0.8 * x[0] - 0.6 * x[1] + 0.4 * x[2],
  "non-linear": (x: number[]) => 1.2 * Math.abs(x[0]) + (x[1] > 0 && x[2] > 0 ? 1.5 : 0) - 1.3,
  none: () => 0,
};

export interface Simulation {
  signal: keyof typeof SIGNALS;
  isBinary?: boolean;
  geneCount?: number;
  /** Multiplies every time. */
  timeScale?: number;
}

/** Standard scores of genes that form correlated groups of five. About 40% of the times are censored. */
export function drawCohort(
  stream: string,
  patientCount: number,
  { signal, isBinary, geneCount = 20, timeScale = 1 }: Simulation,
): Cohort {
  const random = new RandomGenerator(stream);
  const patients = createRange(patientCount).map(() => {
    const factors = createRange(Math.ceil(geneCount / 5)).map(() => random.drawNormal());
    const x = createRange(geneCount).map(
      (gene) => 0.6 * factors[gene % factors.length] + 0.8 * random.drawNormal(),
    );
    const hazard = Math.exp(SIGNALS[signal](x));
    const [first, second] = [random.drawUniform(), random.drawUniform()];
    if (isBinary) return { x, years: NaN, event: first < hazard / (1 + hazard) };
    const [eventTime, censoringTime] = [-Math.log(first) / hazard, 2.5 * second];
    const years = timeScale * Math.min(eventTime, censoringTime);
    return { x, years, event: eventTime < censoringTime };
  });
  const expression = createMatrixFromRows(
    createRange(geneCount).map((gene) => `g${String(gene).padStart(4, "0")}`),
    patients.map((_, index) => `s${index}`),
    createRange(geneCount).map((gene) => patients.map(({ x }) => x[gene])),
  );
  return {
    values: computeStandardScores(expression),
    years: Float64Array.from(patients, ({ years }) => years),
    events: Float64Array.from(patients, ({ event }) => Number(event)),
  };
}

/** Harrell's C, or the AUC for a binary outcome. */
export function computeHeldOutC(risk: ArrayLike<number>, { years, events }: Cohort): number {
  return createConcordanceCalculator({ years: years.map((time) => time || 0), events })(risk);
}

export const REFERENCE_SETTINGS = { treeCount: 500, candidateCount: 5, minLeafSize: 5 };

export const referenceProblems = [false, true].flatMap((isBinary) =>
  (["linear", "non-linear"] as const).map((signal) => {
    const name = `${isBinary ? "binary" : "survival"}, ${signal}`;
    const drawCohorts = () => ({
      training: drawCohort(`${name}/training`, 400, { signal, isBinary }),
      test: drawCohort(`${name}/test`, 1500, { signal, isBinary }),
    });
    return { name, drawCohorts };
  }),
);
