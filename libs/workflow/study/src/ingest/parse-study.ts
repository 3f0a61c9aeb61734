import type { StudyDefinition } from "@metafactor/analysis";
import type { Problem } from "@metafactor/errors";
import { type DataFile, readSampleTable, type TextTable } from "@metafactor/formats";
import type { Matrix } from "@metafactor/matrix";
import { defineTask, type Ref, type TaskContext } from "@metafactor/task";
import { createTextCellFilter } from "../expression/clinical-features";
import { type ExpressionData, readExpressionRows } from "../expression/expression";
import { joinSampleTables } from "../samples/join-samples";
import { DiagnosticCollector, type DiagnosticMessages } from "../diagnostics/diagnostics";
import { type SourceLocation, ProblemCollector } from "../diagnostics/problems";
import type { JoinedTable } from "../samples/sample-sheet";
import { openFiles, type StudyFiles } from "./study-files";

/** Omits the study name and the file names, so that renaming either does not change the task id. */
export type ParseInput = Omit<StudyFiles, "features"> &
  Pick<StudyDefinition, "transposed" | "format" | "platform" | "normalize">;

/** The serialisable part of an `Expression`. */
export interface StoredExpression {
  matrix: Ref<Matrix>;
  metadata: Ref<Pick<ExpressionData, "file" | "transposed" | "counts" | "chips" | "logOffset">>;
}

export interface ParsedStudy {
  /** Absent if the expression files are invalid. */
  expression?: StoredExpression;
  /** The id of each row, and its symbol if the expression files have annotation. */
  features?: Ref<{ ids: string[]; symbols?: string[] }>;
  /** Absent if the sample tables are invalid or cannot be joined to the matrix. */
  tables?: Ref<JoinedTable[]>;
  expressionDiagnostics: DiagnosticMessages;
  tableDiagnostics: DiagnosticMessages;
  expressionProblems: Problem[];
  tableProblems: Problem[];
}

/** Returns input problems instead of throwing them, so that later tasks can check the valid files. */
export const parseStudyTask = defineTask<ParseInput, ParsedStudy>({
  kind: "ingest.parse",
  service: "ingest",
  async run(input, { load, save }) {
    const { expression, tables, ...report } = await parseFiles(input, load);
    return {
      ...report,
      expression: expression && {
        matrix: await save(expression.matrix),
        metadata: await saveMetadata(expression, save),
      },
      features:
        expression && (await save({ ids: expression.matrix.rowIds, symbols: expression.symbols })),
      tables: tables && (await save(tables)),
    };
  },
});

/** Line numbers are not stored with the matrix, so an error in a value parses the files again. */
export const locateCellTask = defineTask<{ source: ParseInput; cell: number[] }, SourceLocation>({
  kind: "ingest.locate-cell",
  service: "ingest",
  async run({ source, cell: [row, column] }, { load }) {
    const { expression } = await parseFiles(source, load);
    return expression!.getLocation(row, column);
  },
});

const CELL_PREFIX = "cell ";

/** The row and column index in a location from `loadExpression`. Undefined for other locations. */
export function getCellIndices({ file }: SourceLocation): number[] | undefined {
  if (!file?.startsWith(CELL_PREFIX)) return undefined;
  return file.slice(CELL_PREFIX.length).split(",").map(Number);
}

/** The matrix is shared with other tasks and must not be modified. */
export async function loadExpression(
  { matrix, metadata }: StoredExpression,
  load: TaskContext["load"],
): Promise<ExpressionData> {
  return {
    ...(await load(metadata)),
    matrix: await load(matrix),
    getLocation: (row, column) => ({ file: `${CELL_PREFIX}${row},${column}` }),
  };
}

export function saveMetadata(
  { file, transposed, counts, chips, logOffset }: ExpressionData,
  save: TaskContext["save"],
): Promise<StoredExpression["metadata"]> {
  return save({ file, transposed, counts, chips, logOffset });
}

/** Undefined if any file is invalid. `problems` receives the problems of all files. */
export async function readTables(
  files: DataFile[],
  readFile: (file: DataFile) => Promise<TextTable>,
  problems: ProblemCollector,
): Promise<TextTable[] | undefined> {
  const tables = [];
  for (const file of files) tables.push(await readFile(file).catch(problems.addError));
  return tables.every((table) => table !== undefined) ? tables : undefined;
}

async function parseFiles(input: ParseInput, load: TaskContext["load"]) {
  const [expressionProblems, tableProblems] = [new ProblemCollector(), new ProblemCollector()];
  const [expressionDiagnostics, tableDiagnostics] = [
    new DiagnosticCollector(),
    new DiagnosticCollector(),
  ];
  const tables = await readTables(
    openFiles(input, "samples", load),
    readSampleTable,
    tableProblems,
  );
  const expression = await readExpressionRows(
    openFiles(input, "expression", load),
    { ...input, cdf: openFiles(input, "cdf", load).at(0) },
    expressionDiagnostics,
    createTextCellFilter(tables),
  ).catch(expressionProblems.addError);
  return {
    expression,
    tables:
      expression &&
      tables &&
      tableProblems.runCheck(() => joinSampleTables(tables, expression, tableDiagnostics)),
    expressionDiagnostics: { ...expressionDiagnostics },
    tableDiagnostics: { ...tableDiagnostics },
    expressionProblems: expressionProblems.items,
    tableProblems: tableProblems.items,
  };
}
