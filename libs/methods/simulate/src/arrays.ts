import {
  addScaledVector,
  createMatrix,
  createRange,
  getRow,
  getRows,
  standardizeVector,
} from "@metafactor/matrix";
import type { RandomGenerator } from "@metafactor/mcmc";
import { getGeneSymbol, type Probe } from "./platform";
import type { SimulatedStudy, SimulatedTable } from "./types";
import {
  drawUniformBetween,
  drawHeavyTailed,
  formatNumberedId,
  roundToDecimals,
  drawSign,
} from "./variates";

export interface StudyPlan {
  name: string;
  samples: SimulatedTable;
  probes: Probe[];
  artefacts: number;
  /** Adds a probe's biological signal to `values`, and returns its noise standard deviation. */
  addSignal: (values: Float64Array, probe: Probe, index: number) => number;
}

const CONTROL_PROBE_COUNT = 62;
/** The fraction of probes that each artefact affects. */
const ARTIFACT_FRACTION = 0.25;
/** The fraction of probes that have one or two missing values. */
const MISSING_PROBE_FRACTION = 0.005;

/**
 * Simulates measurement: adds artefacts, noise, missing values and control probes to the signal.
 */
export function simulateMeasurements(plan: StudyPlan, random: RandomGenerator): SimulatedStudy {
  const { name, samples, probes } = plan;
  const sampleIds = samples.rows.map(([id]) => String(id));
  const controlIds = createRange(CONTROL_PROBE_COUNT).map(
    (index) => `${formatNumberedId("AFFX-sim", index, 2)}_at`,
  );
  const expression = createMatrix([...probes.map(({ id }) => id), ...controlIds], sampleIds);
  // The first artefact is a two-level batch effect; the others are continuous.
  const artefacts = createRange(plan.artefacts).map((index) =>
    standardizeVector(
      Float64Array.from(sampleIds, () => (index === 0 ? drawSign(random) : random.drawNormal())),
    ),
  );

  getRows(expression).forEach((values, index) => {
    let noise = 0.08;
    if (index < probes.length) {
      noise = plan.addSignal(values, probes[index], index);
      for (const artefact of artefacts) {
        if (random.drawUniform() < ARTIFACT_FRACTION)
          addScaledVector(values, artefact, 0.4 * noise * random.drawNormal());
      }
    } else {
      values.fill(drawUniformBetween(random, 5, 13));
      artefacts.forEach((artefact, rank) => {
        addScaledVector(values, artefact, (0.3 - 0.05 * rank) * random.drawNormal());
      });
    }
    for (let i = 0; i < values.length; i++) {
      values[i] = roundToDecimals(values[i] + noise * drawHeavyTailed(random), 3);
    }
  });
  for (
    let missingCount = 0;
    missingCount < MISSING_PROBE_FRACTION * probes.length;
    missingCount++
  ) {
    const values = getRow(expression, random.drawInteger(probes.length));
    for (let i = random.drawInteger(2); i < 2; i++) values[random.drawInteger(values.length)] = NaN;
  }

  return {
    name,
    files: {
      expression: `${name}/expression.tsv`,
      features: `${name}/features.tsv`,
      samples: `${name}/samples.tsv`,
    },
    expression,
    features: {
      header: ["feature", "symbol"],
      rows: [
        ...probes.map(({ id, gene }) => [id, getGeneSymbol(gene)]),
        ...controlIds.map((id) => [id, null]),
      ],
    },
    samples,
  };
}
