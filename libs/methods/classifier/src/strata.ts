import { estimateKaplanMeier, selectOutcomes } from "@metafactor/evaluation";
import { createRange } from "@metafactor/matrix";
import { computeAdjustedOddsRatio, compareGroups, type PatientFollowUp } from "./compare-groups";
import type { RiskGrouping, StrataComparison } from "./results";

export interface ClinicalVariable {
  name: string;
  /** For each study, each patient's level, or null. */
  labels: (string | null)[][];
}

export function getLevels({ labels }: ClinicalVariable): string[] {
  return [...new Set(labels.flat())].filter((label) => label !== null).sort();
}

/**
 * Compares the risk groups within each level of `variable`, and adjusted for it (Shen et al.,
 * figure 2).
 */
export function compareStrata(
  variable: ClinicalVariable,
  groupings: Record<RiskGrouping, Float64Array>,
  patients: PatientFollowUp,
): StrataComparison {
  const names = getLevels(variable);
  const level = Float64Array.from(variable.labels.flat(), (label) =>
    label === null ? NaN : names.indexOf(label),
  );
  const study = variable.labels.flatMap((labels, study) => labels.map(() => study));
  const crossWithStudy = (values: Float64Array) =>
    values.map((value, i) => value * variable.labels.length + study[i]);
  const mapGroupings = <T>(evaluate: (high: Float64Array) => T) => ({
    poe: evaluate(groupings.poe),
    heldOut: evaluate(groupings.heldOut),
  });
  return {
    variable: variable.name,
    studies: createRange(variable.labels.length).filter((index) =>
      variable.labels[index].some((label) => label !== null),
    ),
    levels: names.map((name, index) => {
      const timed = createRange(level.length).filter(
        (i) => level[i] === index && !Number.isNaN(patients.years[i]),
      );
      return {
        name,
        curve: estimateKaplanMeier(selectOutcomes(patients, timed)),
        groups: mapGroupings((high) =>
          compareGroups(
            high.map((group, i) => (level[i] === index ? group : NaN)),
            patients,
          ),
        ),
      };
    }),
    adjusted: mapGroupings((high) =>
      computeAdjustedOddsRatio(high, patients.poor, crossWithStudy(level)),
    ),
    own:
      names.length === 2
        ? {
            ...compareGroups(level, patients),
            adjusted: computeAdjustedOddsRatio(level, patients.poor, crossWithStudy(groupings.poe)),
          }
        : null,
  };
}
