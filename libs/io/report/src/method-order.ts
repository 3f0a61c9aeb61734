import { getFlippedName, type ResamplingName } from "@metafactor/learning";
import type { ReportData } from "./types";

/**
 * The methods and comparators that were tested under `resampling`, in an order that does not depend
 * on their results. The meta-signature's methods come first, led by the primary method. A comparator
 * that has a sign-flipped copy is omitted.
 */
export function getReportedMethods({ meta, metrics }: ReportData, resampling: ResamplingName) {
  const rows = metrics?.rows.filter((row) => row.resampling === resampling) ?? [];
  const tested = new Set(rows.map(({ method }) => method));
  const selected = meta?.heldOut.map(({ method }) => method) ?? [];
  return [...new Set([...selected, ...tested])].filter(
    (method) => tested.has(method) && !tested.has(getFlippedName(method)),
  );
}
