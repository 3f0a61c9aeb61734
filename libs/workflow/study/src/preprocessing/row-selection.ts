import { formatNameList, type JoinBy } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import {
  type Matrix,
  dropMissingValues,
  createRange,
  getRow,
  selectRows,
} from "@metafactor/matrix";
import {
  countMissingPerSample,
  imputeMissingValues,
  joinGenes,
  type GeneAnnotation,
  type GeneJoinResult,
  MAX_MISSING_FRACTION,
  screenRows,
  type DroppedFeature,
  type DropReason,
  type FilterSettings,
} from "@metafactor/normalize";
import { formatCount, type DiagnosticCollector } from "../diagnostics/diagnostics";
import type { SourceLocation } from "../diagnostics/problems";

/** The label of each drop reason, phrased to follow a row count. */
export const DROP_REASON_LABELS: Record<DropReason, string> = {
  gaps: "over 20% missing",
  constant: "constant",
  filtered: "below the filter",
  "low counts": "with too few counts",
  "control probe": "control probes",
  "no symbol": "without a symbol",
  ambiguous: "with several symbols",
  identical: "identical to another row",
  "less variable": "less variable than another row of the same gene",
};

/**
 * A sample with a larger missing fraction is an error, since its risk score would depend mostly on
 * imputed values. R's `impute.knn` has the same limit.
 */
const MAX_SAMPLE_MISSING_FRACTION = 0.8;

/** Records which rows of a study are retained, and the drop reason of each other row. */
export class RowSelection {
  /** The drop reason of each row. Undefined for a retained row. */
  readonly reasons: (DropReason | undefined)[];
  /**
   * Indices of the rows that can be neighbours in imputation: retained, or dropped only by the
   * filter.
   */
  readonly usable: number[];

  constructor(
    readonly matrix: Matrix,
    private readonly file: string,
    filter?: FilterSettings,
    lowCounts: number[] = [],
  ) {
    if (matrix.columnIds.length < 2) {
      throw createInputError({
        file,
        message: "There is only one sample.",
        remedy: "Add the others.",
      });
    }
    this.reasons = screenRows(matrix, filter);
    for (const row of lowCounts) this.reasons[row] = "low counts";
    this.usable = this.findRows((reason) => reason === undefined || reason === "filtered");
  }

  get kept(): number[] {
    return this.findRows((reason) => reason === undefined);
  }

  get dropped(): DroppedFeature[] {
    return this.reasons.flatMap((reason, row) =>
      reason ? { feature: this.matrix.rowIds[row], reason } : [],
    );
  }

  get counts(): { reason: DropReason; count: number }[] {
    return (Object.keys(DROP_REASON_LABELS) as DropReason[])
      .map((reason) => ({
        reason,
        count: this.findRows((rowReason) => rowReason === reason).length,
      }))
      .filter(({ count }) => count > 0);
  }

  /** Drops every retained row that is not in `rows`, with this `reason`. */
  retainRows(rows: number[], reason: DropReason): void {
    const retained = new Set(rows);
    for (const row of this.kept) if (!retained.has(row)) this.reasons[row] = reason;
  }

  getDropReason(row: number): string | undefined {
    return this.reasons[row] && DROP_REASON_LABELS[this.reasons[row]];
  }

  /** The submatrix of `rows`, which must all be usable, with missing values imputed. */
  imputeRows(rows: number[]): Matrix {
    if (this.countMissingValues(rows) === 0) return selectRows(this.matrix, rows);
    const positions = new Map(this.usable.map((row, position) => [row, position]));
    return imputeMissingValues(
      selectRows(this.matrix, this.usable),
      rows.map((row) => positions.get(row)!),
    );
  }

  countMissingValues(rows: number[]): number {
    const width = this.matrix.columnIds.length;
    return rows.reduce(
      (missingCount, row) =>
        missingCount + width - dropMissingValues(getRow(this.matrix, row)).length,
      0,
    );
  }

  /** Reports the dropped rows. Throws if no row is retained. */
  reportDroppedRows(
    notes: DiagnosticCollector,
    filterLocation: SourceLocation = { file: this.file },
  ): void {
    const { matrix, file, counts, kept } = this;
    const summary = counts
      .map(({ reason, count }) => `${count} ${DROP_REASON_LABELS[reason]}`)
      .join(", ");
    if (kept.length === 0) {
      const filtered = this.reasons.includes("filtered");
      throw createInputError({
        ...(filtered ? filterLocation : { file }),
        message: `No feature is left: ${summary}.`,
        remedy: filtered
          ? "Lower the filter."
          : this.reasons.includes("no symbol")
            ? "Give the features symbols, or set `joinBy: feature`."
            : "Check the values, and remove any empty columns.",
      });
    }
    const size = `${formatCount(matrix.rowIds.length, "feature")} × ${formatCount(matrix.columnIds.length, "sample")}`;
    notes.addInfo(
      `${size}; ${formatCount(kept.length, "row")} kept${summary && `; left out: ${summary}`}`,
    );
    for (const reason of ["constant", "gaps"] as const) {
      const ids = this.findRows((rowReason) => rowReason === reason).map(
        (row) => matrix.rowIds[row],
      );
      if (ids.length > 0)
        notes.addWarning(
          `Features left out as ${DROP_REASON_LABELS[reason]}: ${formatNameList(ids)}.`,
        );
    }
  }

  /**
   * Reports and returns the number of missing values in retained rows, and checks each sample's
   * missing fraction.
   */
  reportMissingValues(notes: DiagnosticCollector): number {
    const { columnIds } = this.matrix;
    const missingCount = this.countMissingValues(this.kept);
    if (missingCount === 0) return 0;
    notes.addInfo(`${formatCount(missingCount, "missing value")} imputed`);
    const missingFractions = countMissingPerSample(this.matrix, this.usable).map(
      (count) => count / this.usable.length,
    );
    const empty = columnIds.filter(
      (_, sample) => missingFractions[sample] > MAX_SAMPLE_MISSING_FRACTION,
    );
    if (empty.length > 0) {
      const message = `There are no values for ${formatNameList(empty)} in over ${100 * MAX_SAMPLE_MISSING_FRACTION}% of the features.`;
      throw createInputError({
        file: this.file,
        message,
        remedy: "Remove such samples from the file.",
      });
    }
    const incompleteSamples = columnIds.filter(
      (_, sample) => missingFractions[sample] > MAX_MISSING_FRACTION,
    );
    if (incompleteSamples.length > 0)
      notes.addWarning(
        `Samples that are over 20% missing: ${formatNameList(incompleteSamples, 20)}.`,
      );
    return missingCount;
  }

  private findRows(test: (reason: DropReason | undefined) => boolean): number[] {
    return createRange(this.reasons.length).filter((row) => test(this.reasons[row]));
  }
}

/** Separates the control probes, including filtered ones, and retains one row for each join key. */
export function joinRows(
  rows: RowSelection,
  genes: GeneAnnotation[],
  joinBy: JoinBy,
  controlPrefix: string,
): { kept: GeneJoinResult["kept"]; controlProbes: number[] } {
  const controlProbes = rows.usable.filter((row) =>
    rows.matrix.rowIds[row].startsWith(controlPrefix),
  );
  for (const row of controlProbes) rows.reasons[row] = "control probe";
  const { kept, dropped } = joinGenes(rows.matrix, rows.kept, genes, joinBy);
  for (const { row, reason } of dropped) rows.reasons[row] = reason;
  return { kept, controlProbes };
}
