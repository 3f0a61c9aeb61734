// Prepares the inputs of the single-step commands, with the functions that the ingest tasks use.
import { type JoinBy, formatNameList, formatSuggestion } from "@metafactor/analysis";
import { findCommonGenes } from "@metafactor/classifier";
import { createInputError } from "@metafactor/errors";
import {
  type DataFile,
  type NamedBytes,
  readFeatureTable,
  readGeneList,
  readTable,
} from "@metafactor/formats";
import {
  type Matrix,
  dropMissingValues,
  createRange,
  getRow,
  selectRows,
  selectRowsById,
} from "@metafactor/matrix";
import {
  controlSettings,
  type DroppedFeature,
  type FilterSettings,
  groupIdenticalRows,
  selectMostVariableRows,
  getMinSampleCount,
  stripEnsemblVersion,
} from "@metafactor/normalize";
import { annotateFeatures } from "../preprocessing/annotation";
import { createTextCellFilter, excludeClinicalFeatures } from "../expression/clinical-features";
import { computeControls } from "../ingest/controls";
import { toMatrix } from "../clinical/covariates";
import { requireCompleteColumn } from "../samples/design";
import { checkDesign } from "../samples/design-check";
import {
  type ExpressionData,
  type ExpressionFiles,
  readExpression,
  readExpressionRows,
  type ReadingOptions,
} from "../expression/expression";
import { joinSampleTables } from "../samples/join-samples";
import { findGene } from "../pooling/join-studies";
import { normalizeExpression } from "../preprocessing/normalization";
import {
  formatCount,
  DiagnosticCollector,
  type DiagnosticMessages,
} from "../diagnostics/diagnostics";
import { mapCollectingProblems, throwIfErrors } from "../diagnostics/problems";
import { RowSelection } from "../preprocessing/row-selection";
import { SampleSheet } from "../samples/sample-sheet";
import { selectGenes } from "../ingest/select-genes";
import { selectSamples } from "../expression/subset";

export interface StepOptions extends ReadingOptions {
  minCount?: number;
}

/** The settings that an analysis file has under a study, and its `joinBy`. */
export interface StudyOptions extends StepOptions, FilterSettings {
  features?: DataFile;
  joinBy?: JoinBy;
  controlPrefix?: string;
  controlComponents?: number;
}

export interface StepExpression extends DiagnosticMessages {
  expression: Matrix;
  dropped: DroppedFeature[];
}

/** Includes the symbols of the retained features, and the files' embedded sample table. */
export type NormalizedExpression = StepExpression & Pick<ExpressionData, "symbols" | "samples">;

/**
 * With no option, only parses: missing values and repeated ids are preserved. With `features`,
 * `joinBy` or `controlPrefix`, returns the matrix that `run` prepares.
 */
export async function prepareNormalization(
  files: ExpressionFiles,
  options: StudyOptions & { filter?: FilterSettings; impute?: boolean } = {},
): Promise<NormalizedExpression> {
  const notes = new DiagnosticCollector();
  const { normalize = [], filter = {}, impute, minCount = 0 } = options;
  if (options.features || options.joinBy || options.controlPrefix) {
    const parsed = await readExpression(files, options, notes);
    const { result } = await prepareGenes(parsed, { ...options, ...filter }, notes);
    return { ...result, samples: parsed.samples };
  }
  const isFiltered = filter.minMedian !== undefined || filter.minRange !== undefined;
  const isReadOnly = normalize.length === 0 && !impute && !isFiltered;
  const read = await (isReadOnly ? readExpressionRows : readExpression)(files, options, notes);
  const lowRows =
    normalize.length > 0 ? normalizeExpression(read, normalize, notes, { minCount }) : [];
  if (!impute && lowRows.length === 0 && !isFiltered) {
    return {
      expression: read.matrix,
      symbols: read.symbols,
      samples: read.samples,
      dropped: [],
      ...notes,
    };
  }
  const rows = new RowSelection(read.matrix, read.file, filter, lowRows);
  const annotation = {
    samples: read.samples,
    symbols: read.symbols?.filter((_, row) => !rows.reasons[row]),
  };
  if (impute) return { ...imputeRetainedRows(rows, notes), ...annotation };
  rows.reportDroppedRows(notes);
  return {
    expression: selectRows(rows.matrix, rows.kept),
    dropped: rows.dropped,
    ...annotation,
    ...notes,
  };
}

/** `designFile` is samples × terms. The returned `design` is terms × samples. */
export async function prepareRegression(
  files: ExpressionFiles,
  designFile: DataFile,
  options: StudyOptions = {},
): Promise<StepExpression & { design: Matrix; controls: Matrix }> {
  const notes = new DiagnosticCollector();
  const allRows = await readExpressionRows(files, options, notes, createTextCellFilter());
  const table = await readTable(designFile);
  const joined = joinSampleTables([table], { ...allRows, samples: undefined }, notes);
  const variables = { tables: joined, usedHeadings: table.header, outcomeHeadings: [] };
  const parsed = excludeClinicalFeatures(allRows, notes, variables);
  const all = new SampleSheet(parsed.matrix.columnIds, joined);
  const sheet = all.selectSamples((sample) => all.hasSample(sample));
  const header = { file: table.file, line: table.headerLine };
  const names = table.header.filter((name, index) => name !== "" && index !== joined[0].idColumn);
  if (names.length === 0) {
    throw createInputError({
      ...header,
      message: "There are no terms.",
      remedy: "Add a column for each.",
    });
  }
  const terms = mapCollectingProblems(names, (name) => ({
    name,
    values: requireCompleteColumn(sheet.getColumn(name, header)).parseNumbers(),
  }));
  const design = toMatrix(terms, sheet.samples);
  checkDesign(design, (row) => ({ ...header, column: names[row] }));

  const described = selectSamples(parsed, sheet.samples);
  const { result, controlProbes } = await prepareGenes(described, options, notes, design);
  const controls = computeControls(controlProbes, options.controlComponents, design, notes);
  return { ...result, design, controls };
}

/** The returned `anchors` are the join keys of `options.anchors`. */
export async function prepareFactorSearch(
  files: ExpressionFiles,
  options: StudyOptions & { anchors?: string[] } = {},
): Promise<StepExpression & { controls: Matrix; anchors: string[] }> {
  const notes = new DiagnosticCollector();
  const parsed = await readExpression(files, options, notes);
  const { result, rows, genes, controlProbes } = await prepareGenes(parsed, options, notes);
  const anchors = mapCollectingProblems(options.anchors ?? [], (name) => {
    const key = findGene(name, result.expression, genes);
    if (key !== undefined) return key;
    const reason = rows.getDropReason(parsed.matrix.rowIds.indexOf(name));
    throw createInputError({
      file: parsed.file,
      message: `The anchor ${formatNameList([name])} ${reason ? `was left out (${reason})` : "is not among the rows"}.`,
      remedy: reason ? "Choose another." : formatSuggestion(name, result.expression.rowIds),
    });
  });
  const controls = computeControls(controlProbes, options.controlComponents, undefined, notes);
  return { ...result, controls, anchors };
}

/** For a model of every row, in which the first `founders` rows are the founders. */
export async function prepareFactorFit(
  files: ExpressionFiles,
  options: StepOptions & { founders?: number } = {},
): Promise<StepExpression> {
  const notes = new DiagnosticCollector();
  const { founders = 0 } = options;
  const parsed = await readExpression(files, options, notes);
  const lowRows = normalizeExpression(parsed, options.normalize ?? [], notes, options);
  const ids = parsed.matrix.rowIds;
  if (founders > ids.length) {
    const message = `${formatCount(founders, "factor")} need as many founders, but the file has ${formatCount(ids.length, "row")}.`;
    throw createInputError({ file: parsed.file, message, remedy: "Ask for fewer factors." });
  }

  const rows = new RowSelection(parsed.matrix, parsed.file, {}, lowRows);
  retainOneRowPerId(rows);
  // A factor fitted to identical rows would drive their noise variance to zero.
  rows.retainRows(
    groupIdenticalRows(rows.matrix, rows.kept).map(([first]) => first),
    "identical",
  );
  throwIfErrors(
    createRange(founders)
      .filter((row) => rows.reasons[row])
      .map((row) => ({
        file: parsed.file,
        line: parsed.transposed ? undefined : parsed.getLocation(row, 0).line,
        message: `${formatNameList([ids[row]])} cannot be a founder, because it was dropped (${rows.getDropReason(row)}).`,
        remedy: "Choose another row.",
      })),
  );
  return imputeRetainedRows(rows, notes);
}

/**
 * With `study`, returns the input of POE in `run`: those genes that the file `genes` lists, sorted
 * by key. Otherwise drops only rows with too many missing values, and keeps even constant rows.
 */
export async function preparePoe(
  files: ExpressionFiles,
  options: StudyOptions & { normals?: string[]; study?: string; genes?: NamedBytes } = {},
): Promise<StepExpression> {
  const notes = new DiagnosticCollector();
  const parsed = await readExpression(files, options, notes);
  const samples = parsed.matrix.columnIds;
  throwIfErrors(
    (options.normals ?? [])
      .filter((name) => !samples.includes(name))
      .map((name) => ({
        file: parsed.file,
        message: `The normal sample ${formatNameList([name])} is not among the samples.`,
        remedy: formatSuggestion(name, samples),
      })),
  );
  if (options.study !== undefined) {
    const { result } = await prepareGenes(parsed, options, notes);
    return { ...result, expression: await selectCommonGenes(result.expression, options.genes) };
  }
  const lowRows = normalizeExpression(parsed, options.normalize ?? [], notes, options);
  const rows = new RowSelection(parsed.matrix, parsed.file, {}, lowRows);
  const { matrix, reasons, usable } = rows;
  for (const row of createRange(reasons.length).filter((row) => reasons[row] === "constant")) {
    getRow(matrix, row).fill(dropMissingValues(getRow(matrix, row))[0]);
    reasons[row] = undefined;
  }
  rows.reportDroppedRows(notes);
  rows.reportMissingValues(notes);
  const imputed = rows.imputeRows(usable);
  usable.forEach((row, index) => getRow(matrix, row).set(getRow(imputed, index)));
  return { expression: selectRows(matrix, rows.kept), dropped: rows.dropped, ...notes };
}

/** Annotates, normalises, filters and imputes `expression`, as the ingest tasks of `run` do. */
async function prepareGenes(
  expression: ExpressionData,
  options: StudyOptions,
  notes: DiagnosticCollector,
  design?: Matrix,
) {
  const { features, normalize = [], minCount, minMedian, minRange, joinBy = "symbol" } = options;
  const genes = annotateFeatures(
    expression,
    features ? [await readFeatureTable(features)] : [],
    notes,
  );
  const lowCountRows = normalizeExpression(expression, normalize, notes, {
    minCount,
    minSampleCount: getMinSampleCount(expression.matrix.columnIds.length, design),
  });
  const controlPrefix = options.controlPrefix ?? controlSettings.parse({}).prefix;
  const selection = { filter: { minMedian, minRange }, joinBy, controlPrefix };
  const selected = selectGenes(expression, { lowCountRows, genes }, selection, notes);
  const result = { expression: selected.expression, dropped: selected.rows.dropped, ...notes };
  return { ...selected, result };
}

async function selectCommonGenes(expression: Matrix, file?: NamedBytes): Promise<Matrix> {
  const lists = file ? [(await readGeneList(file)).genes] : [];
  const keys = findCommonGenes([expression.rowIds, ...lists]);
  if (keys.length > 0) return selectRowsById(expression, keys);
  throw createInputError({
    file: file?.name,
    message: `None of these genes is among the study's (${formatNameList(expression.rowIds, 3)}).`,
    remedy: "List the study's join keys, one per line.",
  });
}

function retainOneRowPerId(rows: RowSelection): void {
  const candidates = rows.kept.map((row) => ({
    row,
    key: stripEnsemblVersion(rows.matrix.rowIds[row]),
  }));
  rows.retainRows(
    selectMostVariableRows(rows.matrix, candidates).map(({ row }) => row),
    "less variable",
  );
}

function imputeRetainedRows(rows: RowSelection, notes: DiagnosticCollector): StepExpression {
  rows.reportDroppedRows(notes);
  rows.reportMissingValues(notes);
  return { expression: rows.imputeRows(rows.kept), dropped: rows.dropped, ...notes };
}
