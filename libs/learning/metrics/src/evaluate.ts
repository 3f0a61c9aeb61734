// Computes every metric for every method, study and scope, and pools the studies.
import {
  getCommonOutcomeType,
  computeRocCurve,
  inflateSplitVariance,
  computeMedianSplit,
  OUT_OF_FOLD_VARIANCE_INFLATION,
} from "@metafactor/evaluation";
import {
  type CohortValue,
  getFlippedName,
  type Metric,
  type MetricKey,
  type MetricRow,
  type MetricScope,
  type MetricTable,
  type MetricValue,
  type OutcomeCurves,
  POOLED_STUDY,
  type ResamplingName,
  type ScoredCohort,
  serializeKey,
} from "@metafactor/learning";
import { getRow, computeSum, hasVariation } from "@metafactor/matrix";
import { createCalibrationCurves, type KeyedCohort } from "./calibration-curves";
import {
  type CohortSettings,
  createCohort,
  createPairedCohort,
  type EvaluatedStudy,
  splitBySubgroup,
  splitByTreatment,
} from "./cohorts";
import { concordanceMetric } from "./definitions/concordance";

export interface EvaluationSettings extends Pick<CohortSettings, "goodOutcomeYears"> {
  resampling: ResamplingName;
  horizons: number[];
}

/** A row before pooling, with the cohort that it was computed from. */
interface StudyValue {
  key: MetricKey;
  metric: Metric;
  value: CohortValue;
  reference?: CohortValue;
}

/** A comparator is not fitted, so folds add no variance to results that involve only comparators. */
function getCohortSettings(
  { resampling, goodOutcomeYears }: EvaluationSettings,
  ...studies: EvaluatedStudy[]
): CohortSettings {
  const isRefitted =
    resampling === "cross-validation" && studies.some(({ isComparator }) => !isComparator);
  return { goodOutcomeYears, varianceInflation: isRefitted ? OUT_OF_FOLD_VARIANCE_INFLATION : 1 };
}

/** A negated copy of each comparator whose pooled C is under 0.5, so that none loses for being protective. */
export function flipComparators<Study extends EvaluatedStudy>(
  studies: Study[],
  settings: EvaluationSettings,
): Study[] {
  const comparators = studies.filter(({ isComparator }) => isComparator);
  return [...Map.groupBy(comparators, ({ method }) => method)].flatMap(([method, group]) => {
    const values = group.map((study) => {
      const cohort = createCohort(study, getCohortSettings(settings));
      return withCohort(concordanceMetric.compute(cohort)!, cohort);
    });
    if (!(poolValues(values, concordanceMetric.pool)!.value < 0.5)) return [];
    return group.map((study) => ({
      ...study,
      method: getFlippedName(method),
      prediction: {
        ...study.prediction,
        risk: study.prediction.risk.map((value) => -value),
        absoluteRisk: undefined,
      },
    }));
  });
}

export function evaluateStudies(
  studies: EvaluatedStudy[],
  metrics: Metric[],
  settings: EvaluationSettings,
): MetricTable {
  const { resampling, horizons } = settings;
  const values: StudyValue[] = [];
  const curves: MetricTable["curves"] = [];
  const calibrated: KeyedCohort[] = [];

  function evaluateScope(scope: MetricScope, key: Omit<MetricKey, "metric">, cohort: ScoredCohort) {
    for (const metric of metrics.filter(({ scopes }) => scopes.includes(scope))) {
      const value = metric.compute(cohort);
      if (!value) continue;
      values.push({
        key: { ...key, metric: metric.name },
        metric,
        value: withCohort(value, cohort),
      });
    }
    if (scope === "overall" || scope === "horizon") calibrated.push({ key, cohort });
    if ((scope === "overall" || scope === "component") && hasVariation(cohort.risk)) {
      curves.push({ ...key, ...computeCurves(cohort) });
    }
  }

  for (const evaluated of studies) {
    const { method, study, prediction } = evaluated;
    const key = { method, resampling, study };
    const cohortSettings = getCohortSettings(settings, evaluated);
    const cohort = createCohort(evaluated, cohortSettings);
    evaluateScope("overall", key, cohort);
    const { components } = prediction;
    for (const [row, { name: component, coverage }] of components?.coverage.entries() ?? []) {
      const risk = getRow(components!.scores, row);
      const score = { ...evaluated, prediction: { ...prediction, risk, coverage } };
      const scored = createCohort(score, getCohortSettings(settings));
      evaluateScope("component", { ...key, component }, scored);
    }
    if (!hasVariation(cohort.risk)) continue;
    for (const horizonYears of cohort.hasTimes ? horizons : []) {
      evaluateScope("horizon", { ...key, horizonYears }, { ...cohort, horizonYears });
    }
    for (const { subgroup, cohort: members } of splitBySubgroup(evaluated, cohortSettings)) {
      evaluateScope("subgroup", { ...key, subgroup }, { ...members, isSubgroup: true });
    }
    for (const { subgroup, cohort: arms } of splitByTreatment(cohort)) {
      evaluateScope("treatment", { ...key, subgroup }, arms);
    }
    for (const reference of studies) {
      if (reference.study !== study || reference === evaluated) continue;
      const pairKey = { ...key, referenceMethod: reference.method };
      values.push(...comparePair(pairKey, evaluated, reference, metrics, settings));
    }
  }
  const groups = Map.groupBy(values, ({ key }) => serializeKey({ ...key, study: POOLED_STUDY }));
  return {
    rows: [...groups.values()].flatMap(createRows),
    curves,
    calibrationCurves: createCalibrationCurves(calibrated),
  };
}

function computeCurves(cohort: ScoredCohort): OutcomeCurves {
  const { risk, outcomes, hasTimes, varianceInflation } = cohort;
  return hasTimes
    ? { split: inflateSplitVariance(computeMedianSplit(risk, outcomes), varianceInflation) }
    : { rocCurve: computeRocCurve(risk, outcomes.events, cohort) };
}

function comparePair(
  key: Omit<MetricKey, "metric">,
  evaluated: EvaluatedStudy,
  reference: EvaluatedStudy,
  metrics: Metric[],
  settings: EvaluationSettings,
): StudyValue[] {
  const pairSettings = getCohortSettings(settings, evaluated, reference);
  const paired = createPairedCohort(evaluated, reference, pairSettings);
  if (!hasVariation(paired.cohort.risk) || !hasVariation(paired.referencePrediction.risk))
    return [];
  const referenceSettings = getCohortSettings(settings, reference);
  return [undefined, ...(paired.cohort.hasTimes ? settings.horizons : [])].flatMap(
    (horizonYears) => {
      const scope = horizonYears === undefined ? "overall" : "horizon";
      const cohort = { ...paired.cohort, horizonYears };
      const referenceCohort = { ...cohort, ...paired.referencePrediction, ...referenceSettings };
      return metrics.flatMap((metric) => {
        if (!(metric.difference?.scopes ?? ["overall"]).includes(scope)) return [];
        const difference = metric.difference?.compute(cohort, referenceCohort);
        const referenceValue = difference && metric.compute(referenceCohort);
        if (!referenceValue) return [];
        return {
          key: { ...key, horizonYears, metric: metric.name },
          metric,
          value: withCohort(difference, cohort),
          reference: withCohort(referenceValue, referenceCohort),
        };
      });
    },
  );
}

/** The rows of one quantity: one for each study, then the pooled one. */
function createRows(group: StudyValue[]): MetricRow[] {
  const [{ key, metric, reference }] = group;
  const pool = reference ? metric.difference!.pool : metric.pool;
  const pooled = poolValues(
    group.map(({ value }) => value),
    pool,
  );
  const references = group.flatMap(({ reference }) => reference ?? []);
  const rows: MetricRow[] = (metric.isPooledOnly ? [] : group).map(({ key, value, reference }) => ({
    ...key,
    ...withoutCohort(value),
    reference: reference && withoutCohort(reference),
  }));
  if (!pooled) return rows;
  const pooledReference = reference && (poolValues(references, metric.pool) ?? undefined);
  return [...rows, { ...key, study: POOLED_STUDY, ...pooled, reference: pooledReference }];
}

/** Pools the values that are not NaN. The counts are those of their studies, or of all if there is none. */
function poolValues(values: CohortValue[], pool: Metric["pool"]) {
  const defined = values.filter(({ value }) => !Number.isNaN(value));
  const pooled = pool && (defined.length > 0 ? pool(defined) : { value: NaN });
  if (!pooled) return null;
  return { ...pooled, ...countOutcomes(defined.length > 0 ? defined : values) };
}

/** The total counts of `values`, with events in the user's coding. */
function countOutcomes(values: CohortValue[]) {
  const types = values.map(({ cohort }) =>
    cohort.hasTimes ? "survival" : cohort.isFavorable ? "response" : "binary",
  );
  const outcomeType = getCommonOutcomeType(types);
  const eventCounts = values.map(({ cohort, patients, events }) =>
    cohort.isFavorable ? patients - events : events,
  );
  return {
    patients: computeSum(values.map(({ patients }) => patients)),
    events: computeSum(eventCounts),
    ...(outcomeType !== "survival" && { outcomeType }),
  };
}

function withCohort(value: MetricValue, cohort: ScoredCohort): CohortValue {
  return {
    patients: cohort.risk.length,
    events: computeSum(cohort.outcomes.events),
    ...value,
    cohort,
  };
}

function withoutCohort(value: CohortValue) {
  const { cohort, ...fields } = value;
  return { ...fields, ...countOutcomes([value]) };
}
