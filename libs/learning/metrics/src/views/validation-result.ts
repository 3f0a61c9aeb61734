// One method's rows of the metric table, in the nested form of `summary.json`.
import {
  getFlippedName,
  type MetricIndex,
  type MetricKey,
  type MetricRow,
  POOLED_STUDY,
  type ResamplingName,
} from "@metafactor/learning";
import type {
  ValidationResult,
  ValidationStatistics,
  IncrementalValue,
} from "@metafactor/validation";

export interface ValidationQuery extends Pick<
  ValidationResult,
  "horizonYears" | "randomSignatures"
> {
  method: string;
  resampling: ResamplingName;
  comparators: string[];
}

type GetValue = (metric: string, scope?: Partial<MetricKey>) => MetricRow | undefined;

export function getValidationResult(index: MetricIndex, query: ValidationQuery): ValidationResult {
  const { method, resampling, comparators, horizonYears, randomSignatures } = query;
  const rows = index.rows.filter((row) => row.resampling === resampling && !row.component);
  const methods = new Set(rows.map((row) => row.method));
  const reversed = comparators.filter((name) => methods.has(getFlippedName(name)));
  const concordances = rows.filter(
    (row) =>
      row.method === method &&
      row.metric === "concordance" &&
      !row.referenceMethod &&
      !row.horizonYears,
  );

  function getResults(study: string): ValidationStatistics {
    const getValue: GetValue = (metric, scope) =>
      index.getValue({ method, resampling, study, metric, ...scope });
    const [overall, ...subgroups] = concordances.filter((row) => row.study === study);
    const { outcomeType } = overall;
    const interactions = rows
      .filter((row) => row.method === method && row.study === study && row.arms?.length === 2)
      .map(({ subgroup, arms, estimate, pValue, outcomeType }) => ({
        variable: subgroup!.variable,
        arms: arms!,
        logRatio: estimate!,
        pValue: pValue!,
        outcomeType,
      }));
    return {
      ...(outcomeType && { outcomeType, logOddsRatio: getValue("odds_ratio_per_sd")?.estimate }),
      patients: overall.patients,
      events: overall.events,
      concordance: getConcordance(overall),
      gain: getGain(getValue),
      baselines: comparators.flatMap((name) => {
        const referenceMethod = reversed.includes(name) ? getFlippedName(name) : name;
        const row = getValue("concordance", { referenceMethod });
        if (!row) return [];
        return {
          name,
          concordance: row.reference!.estimate!,
          difference: row.estimate!,
          pValue: row.pValue!,
        };
      }),
      random: getRandom(getValue, study === POOLED_STUDY),
      horizon: getHorizon(getValue, horizonYears),
      subgroups: (overall.estimate ? subgroups : []).map((row) => ({
        ...row.subgroup!,
        patients: row.patients,
        events: row.events,
        concordance: getConcordance(row),
      })),
      ...(interactions.length > 0 && { interactions }),
    };
  }

  const studies = [...new Set(concordances.map(({ study }) => study))].filter(
    (study) => study !== POOLED_STUDY,
  );
  return {
    method,
    test: resampling,
    horizonYears,
    randomSignatures,
    reversed,
    cohorts: studies.map((study) => ({ study, ...getResults(study) })),
    pooled: studies.length > 1 ? (getResults(POOLED_STUDY) as ValidationResult["pooled"]) : null,
  };
}

function getConcordance({ estimate, heterogeneity }: MetricRow) {
  return estimate ? { ...estimate, ...(heterogeneity !== undefined && { heterogeneity }) } : null;
}

function getGain(getValue: GetValue): IncrementalValue | null {
  const adjusted = getValue("adjusted_hazard_ratio") ?? getValue("adjusted_odds_ratio");
  if (!adjusted) return null;
  const standalone = getValue("concordance_against_clinical");
  return {
    covariates: adjusted.covariates ?? [],
    patients: adjusted.patients,
    events: adjusted.events,
    clinical: getValue("clinical_concordance")!.estimate!,
    combined: getValue("combined_concordance")!.estimate!,
    difference: getValue("concordance_gain")!.estimate!,
    [adjusted.outcomeType ? "logOddsRatio" : "logHazardRatio"]: adjusted.estimate!,
    pValue: adjusted.pValue!,
    standalone: standalone
      ? {
          concordance: getValue("cross_validated_clinical_concordance")!.estimate!,
          difference: standalone.estimate!,
          pValue: standalone.pValue!,
        }
      : null,
  };
}

function getRandom(getValue: GetValue, isPooled: boolean): ValidationStatistics["random"] {
  const row = getValue("random_concordance");
  if (!row) return null;
  return {
    genes: getValue("random_signature_genes")?.value ?? null,
    observed: getValue(isPooled ? "mean_concordance" : "concordance")!.value,
    median: row.value,
    lower: row.lower!,
    upper: row.upper!,
    pValue: row.pValue!,
    higherCount: getValue("random_signatures_better")!.value,
  };
}

function getHorizon(getValue: GetValue, horizonYears: number): ValidationStatistics["horizon"] {
  const row = getValue("concordance", { horizonYears });
  if (!row) return null;
  const [low, high] = ["low_risk_survival", "high_risk_survival"].map((metric) => {
    const group = getValue(metric, { horizonYears });
    return group ? { survival: group.value, lower: group.lower!, upper: group.upper! } : null;
  });
  const areaUnderCurve = getValue("auc", { horizonYears })?.value ?? null;
  return { events: row.events, concordance: row.estimate!, areaUnderCurve, low, high };
}
