// Selects the validations of a signature that are pooled, and pools them. See docs/queries.md.
import {
  HETEROGENEITY_PRIOR_SCALE,
  type PooledEstimate,
  poolEstimates,
} from "@metafactor/inference";

export const SIGNIFICANCE_LEVEL = 0.05;

/**
 * `counted`, or the reason for exclusion: another run's result is used for this study version
 * (`repeat`), the signature was trained on these patients (`training`), there is no ratio
 * (`no-estimate`), a more recently run version was tested (`superseded`), it has an odds ratio and
 * hazard ratios are pooled (`other-scale`), or a larger study shares patients (`overlapping`).
 */
export type ExclusionReason =
  | "counted"
  | "repeat"
  | "training"
  | "no-estimate"
  | "superseded"
  | "other-scale"
  | "overlapping";

export interface StoredValidation {
  serial: number;
  /** Increases with each stored study version. */
  studyId: number;
  study: string;
  /** Among the versions of `study`: 1 for the one most recently run. */
  recencyRank: number;
  heldOut: boolean;
  patients: number;
  events: number;
  /** The log hazard ratio or, if `isBinary`, the log odds ratio. */
  logRatio?: number;
  isBinary?: boolean;
  standardError?: number;
  pValue?: number;
}

const hasEstimate = ({ logRatio, standardError = 0 }: StoredValidation) =>
  logRatio !== undefined && standardError > 0;

/** Returns the standing of each of `tests`. No rule depends on the size or direction of an estimate. */
export function findExclusionReasons(
  tests: StoredValidation[],
  sources: number[],
  overlap: (a: number, b: number) => boolean,
): ExclusionReason[] {
  const standings = new Map<StoredValidation, ExclusionReason>();
  /**
   * In `compare` order, assigns `standing` to each unassigned test that conflicts with a retained
   * one.
   */
  function excludeConflicts(
    standing: ExclusionReason,
    compare: (a: StoredValidation, b: StoredValidation) => number,
    isConflict: (a: StoredValidation, b: StoredValidation) => boolean,
  ) {
    const retained: StoredValidation[] = [];
    for (const test of tests.filter((test) => !standings.has(test)).sort(compare)) {
      if (retained.some((other) => isConflict(test, other))) standings.set(test, standing);
      else retained.push(test);
    }
  }

  // Results for one study version differ only if a run excluded patients that another study
  // contains.
  excludeConflicts(
    "repeat",
    (a, b) => +hasEstimate(b) - +hasEstimate(a) || a.patients - b.patients || b.serial - a.serial,
    (a, b) => a.studyId === b.studyId,
  );
  for (const test of tests.filter((test) => !standings.has(test))) {
    const isTrainingData = !test.heldOut && sources.some((source) => overlap(source, test.studyId));
    if (isTrainingData || !hasEstimate(test))
      standings.set(test, isTrainingData ? "training" : "no-estimate");
  }
  // A more recent version supersedes the others even if it has no estimate itself.
  for (const test of tests.filter((test) => !standings.has(test))) {
    if (
      tests.some(({ study, recencyRank }) => study === test.study && recencyRank < test.recencyRank)
    )
      standings.set(test, "superseded");
  }
  const eligible = tests.filter((test) => !standings.has(test));
  if (eligible.some(({ isBinary }) => !isBinary)) {
    for (const test of eligible) if (test.isBinary) standings.set(test, "other-scale");
  }
  excludeConflicts(
    "overlapping",
    (a, b) => b.patients - a.patients || a.studyId - b.studyId,
    (a, b) => overlap(a.studyId, b.studyId),
  );
  return tests.map((test) => standings.get(test) ?? "counted");
}

/**
 * The smallest number of significant results in one direction, out of `studyCount`, whose two-sided
 * probability under the null hypothesis is at most 0.05.
 */
export function getMinSupportingCount(studyCount: number): number {
  const tailProbability = SIGNIFICANCE_LEVEL / 2;
  let [pointProbability, upperTail] = [Math.exp(studyCount * Math.log1p(-tailProbability)), 1];
  let count = 0;
  for (; count <= studyCount && 2 * upperTail > SIGNIFICANCE_LEVEL + 1e-12; count++) {
    upperTail -= pointProbability;
    pointProbability *=
      ((studyCount - count) / (count + 1)) * (tailProbability / (1 - tailProbability));
  }
  return count;
}

type CountedTest = Pick<StoredValidation, "logRatio" | "isBinary" | "standardError" | "pValue">;

interface DirectionPartition<T> {
  /** 1 if a higher score means a worse prognosis, and -1 if it means a better one. */
  direction: number;
  supporting: T[];
  opposing: T[];
}

/** Pools the log ratios of `counted`, and partitions the significant ones by direction. */
export function poolValidations<T extends CountedTest>(
  kind: string,
  counted: T[],
): DirectionPartition<T> & { pooled: PooledEstimate | null } {
  // Sorted, so that floating-point sums do not depend on the order in which runs finished.
  const pooled = poolEstimates(
    counted
      .map((test) => ({ value: test.logRatio!, standardError: test.standardError! }))
      .sort((a, b) => a.value - b.value),
    HETEROGENEITY_PRIOR_SCALE[counted[0]?.isBinary ? "logOddsRatio" : "logHazardRatio"],
  );
  return { pooled, ...partitionByEffectDirection(kind, counted, pooled?.value) };
}

/**
 * Partitions the significant tests by the sign of `pooled`, the pooled log ratio. A
 * meta-signature is a risk score, so its direction is prespecified.
 */
export function partitionByEffectDirection<T extends CountedTest>(
  kind: string,
  counted: T[],
  pooled = 0,
): DirectionPartition<T> {
  const direction = kind !== "meta-signature" && pooled < 0 ? -1 : 1;
  const significant = counted.filter(({ pValue = 1 }) => pValue < SIGNIFICANCE_LEVEL);
  return {
    direction,
    supporting: significant.filter((test) => direction * test.logRatio! > 0),
    opposing: significant.filter((test) => direction * test.logRatio! < 0),
  };
}
