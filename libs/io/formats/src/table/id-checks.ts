// Heuristics that detect a missing header, a missing id column or a summary row.
import { createInputError } from "@metafactor/errors";
import { quoteCell, toNumber } from "../text/numbers";

/**
 * Whether `ids` look like measurements. Integers are common as ids; fractions and negative numbers
 * are not.
 */
export function areLikelyMeasurements(ids: string[]): boolean {
  const values = ids.map(toNumber).filter((value) => !Number.isNaN(value));
  return 2 * values.length > ids.length && values.some((value) => value < 0 || value % 1 !== 0);
}

export function rejectTotalRow(file: string, ids: string[], lines: number[]): void {
  const lastId = ids[ids.length - 1];
  if (/^((grand )?totals?|sum|mean|average):?$/i.test(lastId)) {
    const message = `The last row, ${quoteCell(lastId)}, appears to be a summary row.`;
    throw createInputError({
      file,
      line: lines[ids.length - 1],
      message,
      remedy: "Remove or rename it.",
    });
  }
}
