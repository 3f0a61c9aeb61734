// Detects the role of each file, and groups the files into studies.
import { formatProblem, getInputProblems } from "@metafactor/errors";
import {
  detectFormat,
  INPUT_LIMITS,
  readExpressionFile,
  readFeatureTable,
  readSampleTable,
  deriveSampleId,
  findSymbolColumn,
  type DataFile,
  type TextTable,
} from "@metafactor/formats";
import { stripEnsemblVersion, type NormalizationStep } from "@metafactor/normalize";
import { createTextCellFilter, excludeClinicalFeatures } from "../expression/clinical-features";
import { isClinicalName, isOutcomeName } from "../clinical/clinical-names";
import { type ExpressionData, readExpressionRows } from "../expression/expression";
import { hasMajorityMatch } from "../samples/ids";
import { joinSampleTables } from "../samples/join-samples";
import { DiagnosticCollector } from "../diagnostics/diagnostics";
import { measureScale } from "../preprocessing/scale";

export interface DraftStudy {
  expression: string[];
  features: string[];
  samples: string[];
  cdf?: string;
  transposed: boolean;
  normalize: NormalizationStep[];
  rowIds: string[];
  columnIds: string[];
  /** The GEO platform accessions of the expression files, if any. */
  platforms: string[];
  hasSymbols: boolean;
  /** The sample tables, including those embedded in the expression files. */
  tables: TextTable[];
}

export interface AnalysisDraft {
  studies: DraftStudy[];
  /** One message for each file that was assigned to no study. */
  unplaced: string[];
}

const CLINICAL =
  /^(age|grade|stage|time|event|status|dose|batch|treatment|os|dfs|rfs|dmfs)(\b|_)|_(time|status|months|days|years|event)$/i;

/** With fewer numeric columns, a table that has outcomes is treated as only a sample table. */
const MIN_COMBINED_FEATURE_COUNT = 20;

export async function draftStudies(files: DataFile[]): Promise<AnalysisDraft> {
  const studies: DraftStudy[] = [];
  const others: { file: DataFile; reason?: string }[] = [];
  const unplaced: string[] = [];
  const describeError = (error: unknown) => formatProblem(getInputProblems(error)[0]);
  for (const file of files) {
    await readAsStudy(file).then(
      (study) => (study ? mergeStudy(study, studies) : others.push({ file })),
      (error: unknown) => others.push({ file, reason: describeError(error) }),
    );
  }

  // An all-numeric sample table also parses as expression. Its row ids match the samples of a larger
  // matrix.
  for (const study of [...studies]) {
    const describes = (other: DraftStudy) =>
      other.rowIds.length * other.columnIds.length > study.rowIds.length * study.columnIds.length &&
      (hasIdOverlap(study.rowIds, other.columnIds) ||
        (study.columnIds.length < 50 &&
          !hasIdOverlap(study.columnIds, other.columnIds) &&
          hasIdOverlap(study.rowIds, other.rowIds) &&
          other.columnIds.length > other.rowIds.length));
    if (!studies.some(describes)) continue;
    studies.splice(studies.indexOf(study), 1);
    others.push(
      ...files.filter(({ name }) => study.expression.includes(name)).map((file) => ({ file })),
    );
  }
  // A patient table can be assigned only after the sample table that links to it, so there are two
  // passes.
  const attempt = (file: DataFile) => attachTable(file, studies).catch(describeError);
  const remaining = [];
  for (const other of others) if ((await attempt(other.file)) !== true) remaining.push(other);
  const combinedStudies = [];
  for (const { file, reason } of remaining) {
    const outcome = await attempt(file);
    if (outcome === true) continue;
    const combined = await readCombinedStudy(file).catch((error) => void getInputProblems(error));
    if (combined) {
      combinedStudies.push(combined);
      continue;
    }
    unplaced.push([`${file.name} fits no study.`, outcome || reason].filter(Boolean).join(" "));
  }
  return { studies: [...studies, ...combinedStudies], unplaced };
}

function hasIdOverlap(ids: string[], others: string[]): boolean {
  return hasMajorityMatch(ids.map(stripEnsemblVersion), others.map(stripEnsemblVersion));
}

async function readAsStudy(file: DataFile): Promise<DraftStudy | undefined> {
  const format = await detectFormat(file);
  const defaults = {
    expression: [file.name],
    features: [],
    samples: [],
    transposed: false,
    platforms: [],
    tables: [],
    hasSymbols: false,
  };
  if (format === "cls" || format === "cdf") return undefined;
  if (format === "cel")
    return { ...defaults, normalize: ["rma"], rowIds: [], columnIds: [deriveSampleId(file.name)] };
  const parts = await readExpressionFile(file, undefined, INPUT_LIMITS, isClinicalName);
  const [{ matrix, symbols, samples }] = parts;
  if (
    !samples &&
    matrix.columnIds.length < 100 &&
    matrix.columnIds.some((id) => CLINICAL.test(id)) &&
    matrix.rowIds.length < 5000
  )
    return undefined;
  if (!samples && hasOutcomeColumns(matrix.columnIds)) return undefined;
  return {
    ...defaults,
    normalize: guessNormalization(
      excludeClinicalFeatures(
        { ...parts[0], transposed: false, getLocation: () => ({}) },
        new DiagnosticCollector(),
      ),
    ),
    rowIds: parts.flatMap((part) => part.matrix.rowIds),
    columnIds: matrix.columnIds,
    platforms: parts.flatMap(({ platform }) => platform ?? []),
    hasSymbols: symbols !== undefined,
    tables: samples ? [samples] : [],
  };
}

function guessNormalization(expression: ExpressionData): NormalizationStep[] {
  const { kind, min } = measureScale(expression);
  if (kind === "counts") return ["tmm", "log-cpm"];
  if (kind === "logarithms") return [];
  return min < 0 ? ["floor", "log2"] : ["log2"];
}

function hasOutcomeColumns(header: string[]): boolean {
  return header.filter(isOutcomeName).length >= 2;
}

/** A table with a row for each sample, and columns of both outcomes and expression. */
async function readCombinedStudy(file: DataFile): Promise<DraftStudy | undefined> {
  const table = await readSampleTable(file);
  if (!hasOutcomeColumns(table.header)) return undefined;
  const notes = new DiagnosticCollector();
  const all = await readExpressionRows(
    file,
    { transposed: true },
    notes,
    createTextCellFilter([table]),
  );
  const expression = excludeClinicalFeatures(all, notes, {
    tables: joinSampleTables([table], all, notes),
    usedHeadings: [],
    outcomeHeadings: [],
  });
  const { rowIds, columnIds } = expression.matrix;
  if (rowIds.length < MIN_COMBINED_FEATURE_COUNT) return undefined;
  return {
    expression: [file.name],
    features: [],
    samples: [file.name],
    transposed: true,
    normalize: guessNormalization(expression),
    rowIds,
    columnIds,
    platforms: [],
    hasSymbols: false,
    tables: [table],
  };
}

/**
 * Merges `study` into one of `studies` if both are single-sample files, or chips of the same
 * samples.
 */
function mergeStudy(study: DraftStudy, studies: DraftStudy[]): void {
  const hasOneSamplePerFile = ({ expression, columnIds }: DraftStudy) =>
    expression.length === columnIds.length;
  const target = studies.find((other) =>
    hasOneSamplePerFile(study) && hasOneSamplePerFile(other)
      ? other.rowIds.length === study.rowIds.length
      : hasIdOverlap(study.columnIds, other.columnIds) &&
        !hasIdOverlap(study.rowIds, other.rowIds) &&
        study.columnIds.some((id) => /\D/.test(id)) &&
        study.normalize.join() === other.normalize.join(),
  );
  if (!target) return void studies.push(study);
  if (hasOneSamplePerFile(study)) target.columnIds.push(...study.columnIds);
  else target.rowIds = target.rowIds.concat(study.rowIds);
  target.expression.push(...study.expression);
}

async function attachTable(file: DataFile, studies: DraftStudy[]): Promise<boolean> {
  const format = await detectFormat(file);
  if (format === "cdf") {
    const arrays = studies.filter(({ normalize }) => normalize[0] === "rma");
    for (const study of arrays) study.cdf ??= file.name;
    return arrays.length > 0;
  }
  const table = await (format === "soft" ? readFeatureTable(file) : readSampleTable(file));
  const columns = table.header
    .slice(0, 3)
    .map((_, columnIndex) => table.rows.map((cells) => cells[columnIndex]));
  const matches = (ids: string[]) => columns.some((cells) => hasIdOverlap(cells, ids));
  // Ids such as S1 recur across studies, so a matching study in the table's directory takes
  // precedence.
  const preferSameDirectory = (fitting: DraftStudy[]) => {
    const getDirectory = (path: string) => path.replace(/[^\\/]*$/, "");
    const sameDirectory = fitting.filter(
      ({ expression }) => getDirectory(expression[0]) === getDirectory(file.name),
    );
    return sameDirectory.length > 0 ? sameDirectory : fitting;
  };

  if (findSymbolColumn(table.header) !== undefined) {
    const annotated = preferSameDirectory(
      studies.filter(({ rowIds }) => rowIds.length === 0 || matches(rowIds)),
    );
    for (const study of annotated) study.features.push(file.name);
    return annotated.length > 0;
  }
  const isLinked = ({ tables }: DraftStudy) =>
    tables.some(
      ({ header, rows }) =>
        header.includes(table.header[0]) &&
        matches(rows.map((cells) => cells[header.indexOf(table.header[0])])),
    );
  const fits = (study: DraftStudy) =>
    table.positional
      ? table.rows.length === study.columnIds.length
      : matches(study.columnIds) || isLinked(study);
  let targets = preferSameDirectory(studies.filter(fits));
  if (targets.length === 0 && !table.positional) {
    targets = preferSameDirectory(
      studies.filter(
        ({ rowIds, columnIds }) => columnIds.length > rowIds.length && matches(rowIds),
      ),
    );
    for (const study of targets)
      Object.assign(study, { transposed: true, rowIds: study.columnIds, columnIds: study.rowIds });
  }
  for (const study of targets) {
    study.samples.push(file.name);
    study.tables.push(table);
  }
  return targets.length > 0;
}
