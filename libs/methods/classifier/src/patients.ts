import { type KnownOutcomes, alignOutcomes } from "@metafactor/evaluation";
import { createIndexMap } from "@metafactor/matrix";
import type { PatientOutcomes } from "./types";

/**
 * Applies the outcome rule of Shen et al.: an event at any time is a poor outcome; no event is a
 * good outcome if follow-up lasted `goodOutcomeYears` or the outcome is binary.
 */
export function classifyPatientOutcomes(
  samples: string[],
  known: KnownOutcomes,
  goodOutcomeYears: number,
  repeated: string[][] = [],
): PatientOutcomes {
  const { years, events } = alignOutcomes(samples, known);
  const poor = events.map((event, i) => (event === 0 && years[i] < goodOutcomeYears ? NaN : event));
  const columns = createIndexMap(samples);
  const repeats = repeated.map((patientSamples) =>
    patientSamples.map((sample) => columns.get(sample)!),
  );
  return { samples, years, events, poor, repeats };
}

export function countClasses({
  poor,
}: Pick<PatientOutcomes, "poor">): Record<"poor" | "good", number> {
  const countOutcome = (outcome: number) => poor.filter((value) => value === outcome).length;
  return { poor: countOutcome(1), good: countOutcome(0) };
}
