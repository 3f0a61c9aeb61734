// Groups the samples of a study by patient.
import { formatNameList } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import { isMissing } from "@metafactor/formats";
import { createIndexMap } from "@metafactor/matrix";
import { parseTcgaBarcode } from "@metafactor/validation";
import { type SampleColumn, maskUnknownCodes } from "./column";
import { formatCount, type DiagnosticCollector } from "../diagnostics/diagnostics";
import { type SourceLocation, createSettingLocation } from "../diagnostics/problems";
import type { SampleSheet } from "./sample-sheet";
import { normalizeHeaderWords } from "../clinical/clinical-covariates";

/** Patterns for the normalised heading of a patient id column, in order of priority. */
const HEADINGS = [
  /^(bcr )?patient ?(id|identifier|number|no|barcode)?$/,
  /^((subject|donor|individual|participant) ?(id)?|case ?(submitter )?id)$/,
];
/** Placeholder values for an unknown patient id. */
const PLACEHOLDER = /^(0+|none|missing|n\.?[ad]\.?|not[ _]\w+)$/i;
/**
 * Conflicting statuses are an error from this count and this fraction of the patients with several
 * samples.
 */
const MIN_CONFLICTS = { count: 10, fraction: 1 / 4 };

export function findPatientColumnNames(sheet: SampleSheet): string[] {
  return HEADINGS.flatMap((heading) =>
    sheet.columnNames.filter((name) => heading.test(normalizeHeaderWords(name))),
  );
}

/** The patient id columns, in order of priority. */
export function findPatientColumns(sheet: SampleSheet): SampleColumn[] {
  return findPatientColumnNames(sheet)
    .map((name) => maskUnknownCodes(sheet.getColumn(name, createSettingLocation("samples"))))
    .filter(containsIds);
}

/**
 * An id column has more distinct values than samples per value. A column of patient categories does
 * not.
 */
function containsIds({ getAllCells }: SampleColumn): boolean {
  const cells = getAllCells().filter((cell) => !isMissing(cell) && !PLACEHOLDER.test(cell));
  const { size } = new Set(cells);
  return size > 2 && size * size > cells.length;
}

/**
 * The patient id of each sample, from a column or else from a TCGA barcode. Undefined if neither
 * has it.
 */
export function getPatientIds(sheet: SampleSheet): (string | undefined)[] {
  const cells = findPatientColumns(sheet)
    .at(0)
    ?.cells.map((cell) => (cell && !PLACEHOLDER.test(cell) ? cell : undefined));
  return sheet.samples.map((sample, index) => {
    const patientId = cells?.[index];
    // Normalise the id, since repeated entries may differ in case or punctuation.
    const normalizedId = patientId?.normalize("NFKC").toUpperCase().replace(/\.$/, "");
    return parseTcgaBarcode(normalizedId ?? sample)?.patient ?? normalizedId;
  });
}

/**
 * The sample ids of each patient with several samples, linked by patient id and by the `matched`
 * pairs. Each group is in sheet order, except that a TCGA primary tumour precedes a recurrence or
 * metastasis.
 */
export function findRepeatedSamples(sheet: SampleSheet, matched: string[][] = []): string[][] {
  const { samples } = sheet;
  const positions = createIndexMap(samples);
  const groups = samples.map((_, index) => [index]);
  const link = (a?: number, b?: number) => {
    if (a === undefined || b === undefined || groups[a] === groups[b]) return;
    const [larger, smaller] = [groups[a], groups[b]].sort((x, y) => y.length - x.length);
    for (const sample of smaller) (groups[sample] = larger).push(sample);
  };
  const lastSampleByPatient = new Map<string, number>();
  getPatientIds(sheet).forEach((patient, index) => {
    if (patient === undefined) return;
    link(lastSampleByPatient.get(patient), index);
    lastSampleByPatient.set(patient, index);
  });
  for (const [a, b] of matched) link(positions.get(a), positions.get(b));
  const getSampleType = (index: number) => parseTcgaBarcode(samples[index])?.sampleType ?? 0;
  return [...new Set(groups)]
    .filter((group) => group.length > 1)
    .map((group) =>
      group
        .sort((a, b) => getSampleType(a) - getSampleType(b) || a - b)
        .map((index) => samples[index]),
    );
}

/** Filters the sample indices in `known` to the first sample of each patient. */
export function selectOnePerPatient(
  samples: string[],
  known: number[],
  repeats: string[][],
  notes: DiagnosticCollector,
): number[] {
  const isKnown = new Set(known.map((index) => samples[index]));
  const duplicates = new Map(
    repeats.flatMap((group) => {
      const [first, ...others] = group.filter((sample) => isKnown.has(sample));
      return others.map((sample) => [sample, first]);
    }),
  );
  if (duplicates.size > 0) {
    const pairs = [...duplicates].map(([sample, first]) => `${sample} beside ${first}`);
    notes.addWarning(
      `Patients with several samples count once in every model and test of outcome. This leaves ${formatCount(duplicates.size, "sample")} without an outcome: ${formatNameList(pairs, 20)}.`,
    );
  }
  return known.filter((index) => !duplicates.has(samples[index]));
}

/**
 * Throws if many groups of `repeats` have conflicting statuses. This happens when patient numbers
 * restart in each centre, so that one id links different patients.
 */
export function rejectConflictingPatientIds(
  samples: string[],
  statuses: Float64Array,
  repeats: string[][],
  location: SourceLocation,
): void {
  const positions = createIndexMap(samples);
  const conflicting = repeats.filter((group) =>
    [0, 1].every((status) => group.some((sample) => statuses[positions.get(sample)!] === status)),
  );
  if (conflicting.length < Math.max(MIN_CONFLICTS.count, MIN_CONFLICTS.fraction * repeats.length))
    return;
  throw createInputError({
    ...location,
    message: `${formatCount(conflicting.length, "patient")} would have samples both with and without the event, such as ${formatNameList(conflicting[0])}.`,
    remedy:
      "If the column of patients' ids gives one id to several people, correct it or change its heading. Otherwise keep one sample of each patient.",
  });
}

/** TCGA sample type codes 10 to 19 denote normal tissue. */
export function isNormalBarcode(sample: string): boolean {
  return Math.floor((parseTcgaBarcode(sample)?.sampleType ?? 0) / 10) === 1;
}
