import { formatNameList, type StudyDefinition } from "@metafactor/analysis";
import type { CovariateTable } from "@metafactor/covariates";
import { createInputError } from "@metafactor/errors";
import type { Matrix } from "@metafactor/matrix";
import type { ClinicalData } from "@metafactor/validation";
import { type ClinicalSettings, readClinicalData } from "../clinical/clinical";
import type { SampleVariables } from "../expression/clinical-features";
import { evaluateConditions } from "./conditions";
import { readCovariateTable } from "../clinical/covariate-table";
import { encodeCovariate, toMatrix } from "../clinical/covariates";
import { buildDesign, type ExperimentDesign, type DesignSettings } from "./design";
import { formatCount, type DiagnosticCollector } from "../diagnostics/diagnostics";
import { getOutcomeColumns, readOutcomes } from "../clinical/outcomes";
import { findRepeatedSamples, findPatientColumnNames, isNormalBarcode } from "./patients";
import {
  mapCollectingProblems,
  ProblemCollector,
  createSettingLocation,
} from "../diagnostics/problems";
import { SampleSheet, type JoinedTable } from "./sample-sheet";
import { readStrata } from "../clinical/strata";
import type { StudyOutcomes } from "../types";
import { findClinicalCovariateNames } from "../clinical/clinical-covariates";

export interface SampleSettings extends Pick<
  StudyDefinition,
  "select" | "rename" | "categorical" | "outcome" | "normal"
> {
  design?: DesignSettings;
  covariates?: string[];
  strata?: string[];
  clinical?: ClinicalSettings;
  /** Ids of samples to exclude because another study has the same patient. */
  duplicates?: string[];
  /** Pairs of sample ids in this study that duplicate screening attributes to one patient. */
  matched?: string[][];
}

export interface SampleMetadata {
  /** Ids of the retained samples. */
  samples: string[];
  columns: string[];
  design?: ExperimentDesign;
  outcomes?: StudyOutcomes;
  covariates?: Matrix;
  normals?: string[];
  repeats?: string[][];
  strata?: (string | null)[][];
  clinical?: ClinicalData;
  covariateTable?: CovariateTable;
}

/** Selects the samples, and reads the design, outcomes and covariates that `settings` specifies. */
export function describeSamples(
  ids: string[],
  tables: JoinedTable[],
  settings: SampleSettings,
  notes: DiagnosticCollector,
): SampleMetadata {
  const { select, rename, categorical, outcome, normal, design, covariates, strata } = settings;
  if (tables.length === 0 && (outcome || normal || design || select.length > 0)) {
    const message = "This study has no sample table, but its columns are used.";
    throw createInputError({ ...createSettingLocation(), message, remedy: "Add `samples: FILE`." });
  }
  let sheet = new SampleSheet(ids, tables, rename);
  mapCollectingProblems(rename, ({ name }) =>
    sheet.getColumn(name, createSettingLocation("rename", name)),
  );
  if (select.length > 0) sheet = applySelection(sheet, select, notes);
  const duplicates = new Set(settings.duplicates);
  sheet = sheet.selectSamples((sample) => !duplicates.has(sheet.samples[sample]));
  if (design) sheet = sheet.selectSamples((sample) => sheet.hasSample(sample));

  const problems = new ProblemCollector();
  problems.runCheck(() =>
    mapCollectingProblems(categorical, (name, index) =>
      sheet.getColumn(name, createSettingLocation("categorical", index)),
    ),
  );
  const normals = normal
    ? problems.runCheck(() => findNormals(sheet, normal, notes))
    : outcome && findNormalsByBarcode(sheet, notes);
  const isNormal = new Set(normals);
  const tumours = sheet.selectSamples((sample) => !isNormal.has(sheet.samples[sample]));
  const repeats = problems.runCheck(() => findRepeatedSamples(tumours, settings.matched)) ?? [];
  const result: SampleMetadata = {
    samples: sheet.samples,
    columns: sheet.factNames,
    design: design && problems.runCheck(() => buildDesign(sheet, design, categorical, notes)),
    outcomes:
      outcome &&
      problems.runCheck(() =>
        readOutcomes(
          tumours,
          outcome,
          (key) => createSettingLocation("outcome", key),
          notes,
          repeats,
        ),
      ),
    normals,
    repeats: repeats.length > 0 ? repeats : undefined,
    strata: strata && problems.runCheck(() => readStrata(tumours, strata, notes)),
  };
  if (covariates) {
    const patients = new Set(result.outcomes?.samples ?? sheet.samples);
    result.covariates = problems.runCheck(() =>
      readCovariates(sheet, covariates, settings, patients, notes),
    );
  }
  problems.throwIfAny();
  const { clinical } = settings;
  result.clinical =
    clinical && readClinicalData(tumours, clinical, settings, result.outcomes, notes);
  const columns = { categorical, outcomeColumns: getOutcomeColumns(outcome) };
  result.covariateTable =
    clinical && readCovariateTable(tumours, clinical.covariates, columns, notes);
  return result;
}

/** The headings of the columns that `describeSamples` reads under these settings. */
export function getSampleVariables(
  ids: string[],
  tables: JoinedTable[],
  settings: SampleSettings,
): SampleVariables {
  const { select, rename, categorical, outcome, normal, design, clinical } = settings;
  const sheet = new SampleSheet(ids, tables, rename);
  const conditions = [
    select,
    normal,
    design?.baseline,
    ...(design?.terms ?? []).map((term) =>
      "value" in term ? [{ column: term.value }] : term.conditions,
    ),
  ];
  const names = [
    getOutcomeColumns(outcome),
    conditions.flatMap((list) => (list ?? []).map(({ column }) => column)),
    rename.map(({ name }) => name),
    findPatientColumnNames(sheet),
    clinical && findClinicalCovariateNames(sheet).map(({ name }) => name),
    categorical,
    design?.adjustFor,
    settings.covariates,
    settings.strata,
    clinical?.covariates,
    clinical?.subgroups,
    clinical?.treatment,
    clinical?.also.covariates,
    clinical?.also.subgroups,
  ].flatMap((list) => list ?? []);
  const getHeading = (name: string) => sheet.resolveHeader(name);
  return {
    tables,
    usedHeadings: names.map(getHeading),
    outcomeHeadings: getOutcomeColumns(outcome).map(getHeading),
  };
}

function applySelection(
  sheet: SampleSheet,
  conditions: StudyDefinition["select"],
  notes: DiagnosticCollector,
): SampleSheet {
  const holds = evaluateConditions(sheet, conditions, ["select"], "`select`");
  const selection = sheet.selectSamples((sample) => holds[sample] === true);
  const count = `${selection.samples.length} of ${formatCount(holds.length, "sample")}`;
  if (selection.samples.length < 2) {
    throw createInputError({
      ...createSettingLocation("select"),
      message: `This selects ${count}.`,
      remedy: "Relax the conditions in `select`.",
    });
  }
  const undecidedCount = holds.filter((result) => typeof result !== "boolean").length;
  notes.addInfo(
    `Selected ${count}${undecidedCount > 0 ? `; ${undecidedCount} lack a value to select by` : ""}`,
  );
  return selection;
}

function findNormals(
  sheet: SampleSheet,
  conditions: StudyDefinition["select"],
  notes: DiagnosticCollector,
): string[] {
  const holds = evaluateConditions(sheet, conditions, ["normal"], "`normal`");
  const normals = sheet.samples.filter((_, sample) => holds[sample] === true);
  if (normals.length === holds.length) {
    const remedy = "Mark only the samples of normal tissue.";
    throw createInputError({
      ...createSettingLocation("normal"),
      message: "This holds for every sample.",
      remedy,
    });
  }
  notes.addInfo(`${formatCount(normals.length, "sample")} of normal tissue`);
  return normals;
}

/** Undefined if every sample is normal tissue, since such a study relates that tissue to outcome. */
export function findNormalsByBarcode(
  { samples }: SampleSheet,
  notes: DiagnosticCollector,
): string[] | undefined {
  const normals = samples.filter(isNormalBarcode);
  if (normals.length === 0 || normals.length === samples.length) return undefined;
  notes.addInfo(`${formatCount(normals.length, "sample")} of normal tissue, by TCGA's barcodes`);
  return normals;
}

function readCovariates(
  sheet: SampleSheet,
  names: string[],
  { categorical, outcome }: SampleSettings,
  patients: Set<string>,
  notes: DiagnosticCollector,
): Matrix {
  const hasOutcome = sheet.samples.map((id) => patients.has(id));
  const variables = mapCollectingProblems(names, (name, index) => {
    const location = createSettingLocation("covariates", index);
    const createError = (reason: string) =>
      createInputError({
        ...location,
        message: `The covariate ${formatNameList([name])} ${reason}.`,
        remedy: "Remove it from `covariates`.",
      });
    if (sheet.isSameColumnAsAny(name, getOutcomeColumns(outcome))) {
      throw createError("is the outcome, which cannot also predict it");
    }
    if (sheet.isSameColumnAsAny(name, names.slice(0, index)))
      throw createError("is an earlier one's column");
    const coded = encodeCovariate(
      sheet.getColumn(name, location),
      sheet.isSameColumnAsAny(name, categorical),
      hasOutcome,
      notes,
    );
    if (typeof coded === "string") throw createError(coded);
    return coded;
  });
  const matrix = toMatrix(variables.flat(), sheet.samples);
  if (names.length > 0) notes.addInfo(`Covariates: ${matrix.rowIds.join(", ")}`);
  return matrix;
}
