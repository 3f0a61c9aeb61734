import {
  addScaledVector,
  computeDotProduct,
  createMatrixFromRows,
  transpose,
  type Matrix,
} from "@metafactor/matrix";
import type { RandomGenerator } from "@metafactor/mcmc";
import { simulateMeasurements } from "./arrays";
import type { SimulatedFactors } from "./factors";
import { drawPatients, type TimeUnit } from "./patients";
import type { Probe } from "./platform";
import type { SimulatedStudy } from "./types";
import { drawUniformBetween, drawLogNormal } from "./variates";

export interface CohortPlan {
  name: string;
  patients: number;
  probes: Probe[];
  unit: TimeUnit;
}

/** The fraction of a gene's residual variance, after the factors, that all its probes share. */
const GENE_SPECIFIC_FRACTION = 0.25;

export function drawCohort(
  { name, patients, probes, unit }: CohortPlan,
  factors: SimulatedFactors,
  random: RandomGenerator,
): { study: SimulatedStudy; scores: Matrix } {
  const scores = factors.distributions.map((draw) =>
    Float64Array.from({ length: patients }, () => draw(random)),
  );
  const [shift, scaleFactor] = [
    drawUniformBetween(random, -0.5, 1),
    drawUniformBetween(random, 0.75, 1.3),
  ];
  const signal = new Float64Array(patients);
  let signalVariance = 0;

  function drawSignal(loadings: Float64Array): void {
    const explained = computeDotProduct(loadings, loadings);
    const specificSd = Math.sqrt(GENE_SPECIFIC_FRACTION * (1 - explained));
    for (let i = 0; i < patients; i++) signal[i] = specificSd * random.drawNormal();
    loadings.forEach((loading, factor) => {
      if (loading !== 0) addScaledVector(signal, scores[factor], loading);
    });
    signalVariance = explained + specificSd * specificSd;
  }

  const study = simulateMeasurements(
    {
      name,
      samples: drawPatients(name, unit, factors, scores, random),
      probes,
      artefacts: 4,
      addSignal(values, { gene, sensitivity, level, spread: sd }, index) {
        if (gene !== probes[index - 1]?.gene) drawSignal(factors.loadings[gene]);
        const deviation = drawLogNormal(random, scaleFactor * sd, 0.15);
        values.fill(level + shift + 0.3 * random.drawNormal());
        addScaledVector(values, signal, deviation * sensitivity);
        return deviation * Math.sqrt(1 - sensitivity * sensitivity * signalVariance);
      },
    },
    random,
  );
  return {
    study,
    scores: transpose(createMatrixFromRows(factors.names, study.expression.columnIds, scores)),
  };
}
