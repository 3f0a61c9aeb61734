import { addScaledVector, createRange } from "@metafactor/matrix";
import type { RandomGenerator } from "@metafactor/mcmc";
import { simulateMeasurements } from "./arrays";
import { matchesCondition, treatmentGroups, REPLICATE_COUNT, designTerms } from "./design";
import type { Platform } from "./platform";
import type { TreatmentResponses } from "./responses";
import type { SimulatedStudy } from "./types";
import { formatNumberedId } from "./variates";

export function drawExperiment(
  platform: Platform,
  { effects, noise }: TreatmentResponses,
  random: RandomGenerator,
): SimulatedStudy {
  const cultures = treatmentGroups.flatMap((group) =>
    createRange(REPLICATE_COUNT).map(() => group),
  );
  const design = designTerms.map((term) =>
    cultures.map((culture) => Number(matchesCondition(term, culture))),
  );
  return simulateMeasurements(
    {
      name: "experiment",
      samples: {
        header: ["sample", "treatment", "hours"],
        rows: cultures.map(({ treatment, hours }, i) => [
          formatNumberedId("culture_", i, 2),
          treatment,
          hours,
        ]),
      },
      probes: platform.experimentProbes,
      artefacts: 3,
      addSignal(values, { gene, sensitivity, level }, index) {
        values.fill(level + 1 + 0.4 * random.drawNormal());
        design.forEach((column, term) =>
          addScaledVector(values, column, sensitivity * effects[term][gene]),
        );
        return noise[index];
      },
    },
    random,
  );
}
