import { createAligner } from "@metafactor/matrix";
import type { SurvivalOutcomes } from "./types";

export interface KnownOutcomes extends SurvivalOutcomes {
  samples: readonly string[];
}

export function selectOutcomes(
  { years, events }: SurvivalOutcomes,
  patients: number[],
): SurvivalOutcomes {
  return { years: patients.map((i) => years[i]), events: patients.map((i) => events[i]) };
}

/** The outcomes in the order of `samples`, with NaN for a sample that is not in `known`. */
export function alignOutcomes(
  samples: readonly string[],
  known: KnownOutcomes = { samples: [], years: [], events: [] },
): Record<keyof SurvivalOutcomes, Float64Array> {
  const alignValues = createAligner(known.samples, samples);
  return { years: alignValues(known.years), events: alignValues(known.events) };
}
