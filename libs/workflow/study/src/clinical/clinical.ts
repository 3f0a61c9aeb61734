// Reads the clinical covariates and subgroups for validation from a study's sample tables.
import { formatNameList } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import { alignOutcomes } from "@metafactor/evaluation";
import type { ClinicalData } from "@metafactor/validation";
import { getLabels, getLevels, maskUnknownCodes } from "../samples/column";
import { encodeCovariate } from "./covariates";
import type { SampleSettings } from "../samples/describe-samples";
import { DiagnosticCollector } from "../diagnostics/diagnostics";
import { getOutcomeColumns } from "./outcomes";
import { getPatientIds } from "../samples/patients";
import { createSettingLocation } from "../diagnostics/problems";
import type { SampleSheet } from "../samples/sample-sheet";
import { replaceTopCodes } from "./top-coding";
import type { StudyOutcomes } from "../types";
import {
  detectClinicalCovariates,
  normalizeHeaderWords,
  recognizeHeading,
} from "./clinical-covariates";

/** Each study uses the named columns that it has. An absent list means automatic detection. */
export interface ClinicalSettings {
  covariates?: string[];
  subgroups?: string[];
  treatment?: string;
  /** Columns named in other sections of the analysis, which are added to the detected columns. */
  also: Record<"covariates" | "subgroups", string[]>;
}

/** A detected covariate with a larger fraction of missing values would exclude too many patients. */
const MAX_MISSING_FRACTION = 0.2;

export function readClinicalData(
  sheet: SampleSheet,
  { covariates, subgroups, treatment, also }: ClinicalSettings,
  { categorical, outcome }: SampleSettings,
  outcomes: StudyOutcomes | undefined,
  notes: DiagnosticCollector,
): ClinicalData {
  const { samples } = sheet;
  const { years, events } = alignOutcomes(samples, outcomes);
  const hasOutcome = Array.from(events, (event) => !Number.isNaN(event));
  const getColumn = (name: string) =>
    maskUnknownCodes(sheet.getColumn(name, createSettingLocation("samples")));
  const isOutcome = (name: string) => sheet.isSameColumnAsAny(name, getOutcomeColumns(outcome));
  const filterPresent = (names: string[]) =>
    names.filter(
      (name, index) =>
        sheet.isSameColumnAsAny(name, sheet.columnNames) &&
        !sheet.isSameColumnAsAny(name, names.slice(0, index)),
    );
  const outcomeName = [covariates, subgroups, treatment]
    .flatMap((names) => names ?? [])
    .find(isOutcome);
  if (outcomeName !== undefined) {
    throw createInputError({
      ...createSettingLocation("outcome"),
      message: `${formatNameList([outcomeName])} is the outcome, which cannot also be a covariate, subgroup or treatment.`,
      remedy: "Remove it under `validation`.",
    });
  }

  const detected = detectClinicalCovariates(sheet, isOutcome, notes);
  const coded: ClinicalData["covariates"] = filterPresent(covariates ?? also.covariates).flatMap(
    (name) => {
      if (isOutcome(name)) return [];
      const isCategorical = sheet.isSameColumnAsAny(name, categorical);
      const column = isCategorical ? getColumn(name) : replaceTopCodes(getColumn(name), notes);
      const variables = encodeCovariate(
        column,
        isCategorical,
        hasOutcome,
        new DiagnosticCollector(),
      );
      if (typeof variables === "string") {
        notes.addWarning(
          `The covariate ${formatNameList([name])} ${variables}, so it is excluded from validation.`,
        );
        return [];
      }
      const restoreMissing = (value: number, index: number) =>
        column.cells[index] === undefined ? NaN : value;
      return { name, variables: variables.map(({ values }) => values.map(restoreMissing)) };
    },
  );
  const groups = filterPresent(subgroups ?? also.subgroups).map((name) => ({
    name,
    labels: getLabels(getColumn(name)),
  }));
  for (const { fact, name, values } of detected) {
    const missingCount = values.filter(
      (value, index) => hasOutcome[index] && Number.isNaN(value),
    ).length;
    if (
      !covariates &&
      !sheet.isSameColumnAsAny(name, also.covariates) &&
      missingCount <= MAX_MISSING_FRACTION * (outcomes?.samples.length ?? 0)
    ) {
      coded.push({ name, variables: [values] });
    }
    // `covariates: [stage]` also selects a column such as `figo_stage`.
    const alias = covariates?.find((other) => recognizeHeading(other) === fact);
    if (alias && filterPresent([alias]).length === 0)
      coded.push({ name: alias, variables: [values] });
    if (
      !subgroups &&
      !sheet.isSameColumnAsAny(name, also.subgroups) &&
      ["er", "node"].includes(fact)
    ) {
      const labels = Array.from(values, (value) => ["negative", "positive"][value] ?? null);
      groups.push({ name: fact === "er" ? "ER" : "nodes", labels });
    }
  }

  const patients = getPatientIds(sheet);
  const id = sheet.columnNames.find((name) => normalizeHeaderWords(name) === "id");
  const ids = id === undefined ? [] : getColumn(id).cells;
  if (coded.length > 0) notes.addInfo(`Covariates in validation: ${formatNames(coded)}`);
  for (const { name, labels } of groups) {
    notes.addInfo(`Subgroups of ${name}: ${formatNameList(getLevels(labels))}`);
  }
  const [arms] = filterPresent(treatment ? [treatment] : []).map((name) => ({
    name,
    labels: getLabels(getColumn(name)),
  }));
  if (arms) notes.addInfo(`Treatment arms: ${formatNameList(getLevels(arms.labels))}`);
  return {
    ...(outcomes?.isFavorable && { isFavorable: true }),
    ...(arms && { treatment: arms }),
    samples,
    years,
    events,
    ids: samples.map((sample, index) => (patients[index] ?? ids[index] ?? sample).toUpperCase()),
    facts: Object.fromEntries(detected.map(({ fact, values }) => [fact, values])),
    covariates: coded,
    subgroups: groups,
  };
}

function formatNames(columns: { name: string }[]): string {
  return columns.map(({ name }) => name).join(", ");
}
