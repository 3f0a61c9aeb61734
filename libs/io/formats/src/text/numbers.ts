import type { Problem } from "@metafactor/errors";

const MISSING_VALUES = new Set([
  "",
  "NA",
  "na",
  "N/A",
  "n/a",
  "<NA>",
  "#N/A",
  "NaN",
  "nan",
  "NAN",
  "null",
  "NULL",
  "[Not Available]",
  "[Not Applicable]",
  "[Not Evaluated]",
  "[Unknown]",
  "[Discrepancy]",
  "[Not Reported]",
  "[Pending]",
  "[Completed]",
  "'--",
]);
const NUMBER = /^[+−-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+−-]?\d+)?$/i;
/** Numbers in which the point or comma could also be a thousands separator. */
const GROUPED = /^[+−-]?[1-9]\d{0,2}[.,]\d{3}$/;
const POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));
const [POINT, COMMA, MINUS, ZERO, NEWLINE] = [...".,-0\n"].map((character) =>
  character.charCodeAt(0),
);

export function isMissing(cell: string): boolean {
  return MISSING_VALUES.has(cell);
}

/**
 * Parses `cell`, with a point or a comma as the decimal mark. Returns NaN if it is not a number.
 */
export function toNumber(cell: string): number {
  return NUMBER.test(cell) ? Number(cell.replace(",", ".").replaceAll("−", "-")) : NaN;
}

export function isNumber(cell: string): boolean {
  return NUMBER.test(cell);
}

type CellProblem = Pick<Problem, "message" | "remedy">;

/** Parses the numbers of one table or column, which must share one decimal mark. */
export class NumberReader {
  /** Why the most recent invalid cell was rejected. */
  lastProblem: CellProblem = { message: "" };
  private mark = 0;
  /** The decimal mark, set once a number has shown that it is not a thousands separator. */
  private confirmedMark = 0;

  /** Returns the value of `cell`: NaN if it is missing, and undefined if it is invalid. */
  read(cell: string): number | undefined {
    // Integers of up to 15 digits and these powers of ten are exact doubles, so one division rounds
    // correctly.
    const start = cell.charCodeAt(0) === MINUS ? 1 : 0;
    let [digits, markOffset, offset] = [0, -1, start];
    for (; offset < cell.length; offset++) {
      const code = cell.charCodeAt(offset);
      if (code >= ZERO && code <= ZERO + 9) digits = 10 * digits + (code - ZERO);
      else if (code === this.confirmedMark && markOffset < 0) markOffset = offset;
      else return this.readGeneralNumber(cell.trim());
    }
    if (offset - start > 15 || offset === start || markOffset === offset - 1)
      return this.readGeneralNumber(cell);
    const value = markOffset < 0 ? digits : digits / POWERS_OF_TEN[offset - markOffset - 1];
    return start === 1 ? -value : value;
  }

  /**
   * Parses an unquoted line of `text` from `offset` into `row`, allocating no string for a plain
   * decimal. Returns false if a cell is invalid, or if the cell count differs from `row.length`.
   */
  readLine(text: string, offset: number, delimiter: number, row: Float64Array): boolean {
    for (let j = 0; j < row.length; j++, offset++) {
      const cellStart = offset;
      let code = text.charCodeAt(offset);
      if (code === MINUS) code = text.charCodeAt(++offset);
      const start = offset;
      let digits = 0;
      let markOffset = -1;
      for (; ; code = text.charCodeAt(++offset)) {
        if (code >= ZERO && code <= ZERO + 9) digits = 10 * digits + (code - ZERO);
        else if (code === this.confirmedMark && code !== delimiter && markOffset < 0)
          markOffset = offset;
        else break;
      }
      if (
        (code === delimiter || code === NEWLINE) &&
        offset > start &&
        offset - start <= 15 &&
        markOffset !== offset - 1
      ) {
        const value = markOffset < 0 ? digits : digits / POWERS_OF_TEN[offset - markOffset - 1];
        row[j] = start > cellStart ? -value : value;
      } else {
        while (code !== delimiter && code !== NEWLINE) code = text.charCodeAt(++offset);
        const value = this.read(text.slice(cellStart, offset));
        if (value === undefined) return false;
        row[j] = value;
      }
      if ((code === NEWLINE) !== (j === row.length - 1)) return false;
    }
    return true;
  }

  private readGeneralNumber(cell: string): number | undefined {
    const value = toNumber(cell);
    if (!Number.isFinite(value)) {
      if (isMissing(cell)) return NaN;
      this.lastProblem = describeInvalidNumber(cell);
      return undefined;
    }
    const mark = cell.includes(".") ? POINT : cell.includes(",") ? COMMA : 0;
    if (mark === 0) return value;
    if (mark !== (this.mark ||= mark)) {
      this.lastProblem = {
        message: `${quoteCell(cell)} has another decimal mark than the numbers before it.`,
        remedy: "Use one decimal mark throughout, and no thousands separators.",
      };
      return undefined;
    }
    if (this.confirmedMark === 0 && !GROUPED.test(cell)) this.confirmedMark = mark;
    return value;
  }

  /**
   * Returns the decimal mark if it is unusual for `delimiter` and could be a thousands separator in
   * every number read.
   */
  getAmbiguousDecimalMark(delimiter: string): string | undefined {
    const defaultMark = delimiter === ";" ? COMMA : POINT;
    const isUnambiguous = this.mark === 0 || this.mark === defaultMark || this.confirmedMark !== 0;
    return isUnambiguous ? undefined : String.fromCharCode(this.mark);
  }
}

export function hasDecimalMark(cell: string, mark: string): boolean {
  return cell.includes(mark) && isNumber(cell) && !GROUPED.test(cell);
}

export function createAmbiguousNumberProblem(cell: string): CellProblem {
  return {
    message: `${quoteCell(cell)} could have a decimal mark or a thousands separator.`,
    remedy:
      "Save it with commas or tabs between cells, decimal points and no thousands separators.",
  };
}

function describeInvalidNumber(cell: string): CellProblem {
  if (isNumber(cell) || /^[+-]?inf(inity)?$/i.test(cell)) {
    return {
      message: `${quoteCell(cell)} is not finite.`,
      remedy: "If it is the logarithm of zero, add an offset before taking logs; else write NA.",
    };
  }
  return {
    message: `${quoteCell(cell)} is not a number.`,
    remedy: "Write a plain number, without units or thousands separators, or NA if it is missing.",
  };
}

export function quoteCell(cell: string): string {
  return JSON.stringify(cell.length > 60 ? `${cell.slice(0, 60)}…` : cell);
}
