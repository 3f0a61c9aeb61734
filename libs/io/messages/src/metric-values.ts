import type { PooledMetric } from "@metafactor/metrics";
import { formatDecimal, formatInterval, formatInteger } from "./format";

export function formatMetricLabel({ label, horizonYears }: PooledMetric): string {
  return horizonYears === undefined ? label : `${label}, ${horizonYears}-year horizon`;
}

/** Formats `value`, with its interval if `lower` and `upper` are set. */
export function formatMetricValue({
  value,
  lower,
  upper,
}: Pick<PooledMetric, "value" | "lower" | "upper">): string {
  if (lower !== undefined && upper !== undefined) return formatInterval({ value, lower, upper }, 3);
  return Number.isInteger(value) ? formatInteger(value) : formatDecimal(value, 3);
}
