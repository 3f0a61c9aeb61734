// The acidosis and neutralisation experiment of Merl et al. (2009), section 2.2.

export interface TreatmentCondition {
  treatment?: string;
  hours: number;
}

export interface DesignTerm {
  name: string;
  condition: TreatmentCondition;
  /** An earlier term whose response this term partly repeats (`direction` 1) or reverses (−1). */
  relatedTerm?: { term: number; direction: number };
}

export const REPLICATE_COUNT = 3;

export const treatmentGroups: Required<TreatmentCondition>[] = [
  ...["control", "acidosis", "neutralization", "acidic_growth"].flatMap((treatment) =>
    [1, 4].map((hours) => ({ treatment, hours })),
  ),
  { treatment: "strong_acidosis", hours: 4 },
];

function createTreatmentTerm(
  treatment: string,
  hours: number,
  relatedTerm?: DesignTerm["relatedTerm"],
): DesignTerm {
  return { name: `${treatment}_${hours}h`, condition: { treatment, hours }, relatedTerm };
}

/** The anchors in the paper's order, then the time effect, which overlaps the four-hour terms. */
export const designTerms: DesignTerm[] = [
  createTreatmentTerm("acidosis", 4),
  createTreatmentTerm("acidosis", 1, { term: 0, direction: 1 }),
  createTreatmentTerm("neutralization", 1, { term: 1, direction: -1 }),
  createTreatmentTerm("strong_acidosis", 4, { term: 0, direction: 1 }),
  createTreatmentTerm("acidic_growth", 4),
  createTreatmentTerm("acidic_growth", 1, { term: 4, direction: 1 }),
  createTreatmentTerm("neutralization", 4, { term: 0, direction: -1 }),
  { name: "control_4h", condition: { hours: 4 } },
];

export function matchesCondition(
  { condition }: DesignTerm,
  { treatment, hours }: TreatmentCondition,
): boolean {
  return condition.hours === hours && (condition.treatment ?? treatment) === treatment;
}
