import { createMatrixFromRows, createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { searchSurvivalModels } from "../search-survival";
import { survivalSettings } from "../settings";

/** Weibull times of shape 1.5, with the given log hazard ratios per standard deviation. */
export function simulateCohort(effects, patients = 101) {
  const random = new RandomGenerator("cohort");
  const rows = effects.map(() => createRange(patients).map(() => random.drawNormal()));
  const deaths = createRange(patients).map((i) => {
    const logHazard = effects.reduce((total, effect, j) => total + effect * rows[j][i], 0);
    return 8 * (-Math.log(random.drawUniform()) / Math.exp(logHazard)) ** (1 / 1.5);
  });
  const years = deaths.map((death) => Math.min(death, 15 * random.drawUniform()));
  return {
    candidates: createMatrixFromRows(
      effects.map((_, j) => `x${j}`),
      createRange(patients).map((i) => `p${i}`),
      rows.map((row) => row.map((value) => 10 + 3 * value)),
    ),
    years,
    events: years.map((time, i) => Number(time === deaths[i])),
  };
}

export function searchTestModels(data, settings = {}, stream = "test") {
  return searchSurvivalModels(
    data,
    survivalSettings.parse({ iterations: 300, ...settings }),
    stream,
  );
}
