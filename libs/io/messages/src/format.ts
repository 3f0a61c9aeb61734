import type { Concordance, GeneSet } from "@metafactor/evaluation";
import type { RatioEstimate } from "@metafactor/inference";
import { getConcordanceInterval, type IntervalEstimate } from "@metafactor/metrics";

/** The placeholder for a missing or undefined value. */
export const MISSING_VALUE_TEXT = "–";

export function formatInteger(value: number): string {
  return value.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function formatCount(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatInteger(count)} ${count === 1 ? noun : plural}`;
}

export function capitalizeInitial(text: string): string {
  return text[0].toUpperCase() + text.slice(1);
}

export function formatDecimal(value: number | null | undefined, digits = 2): string {
  if (value === null || value === undefined) return MISSING_VALUE_TEXT;
  return value
    .toFixed(digits)
    .replace(/^-(?=[0.]+$)/, "")
    .replace("-", "−");
}

/** Rounds down, so that a `fraction` just below a threshold is never displayed as equal to it. */
export function formatPercent(fraction: number | null): string {
  return fraction === null ? MISSING_VALUE_TEXT : `${Math.floor(100 * fraction + 1e-9)}%`;
}

export function formatProbability(value: number): string {
  return value > 0.995 ? "> 0.99" : value < 0.005 ? "< 0.01" : formatDecimal(value);
}

export function formatPValue(value: number | undefined): string {
  if (value === undefined) return MISSING_VALUE_TEXT;
  return value < 1e-4 ? "< 0.0001" : value.toPrecision(2);
}

/** Formats `P = 0.03`, or `P < 0.0001`. */
export function formatEquation(name: string, value: string): string {
  return /^[<>]/.test(value) ? `${name} ${value}` : `${name} = ${value}`;
}

/** Formats an estimate as `0.70 (0.60 to 0.80)`. */
export function formatInterval({ value, lower, upper }: IntervalEstimate, digits = 2): string {
  return `${formatDecimal(value, digits)} (${formatDecimal(lower, digits)} to ${formatDecimal(upper, digits)})`;
}

export function formatConcordance(concordance: Concordance | null | undefined): string {
  return concordance ? formatInterval(getConcordanceInterval(concordance)) : MISSING_VALUE_TEXT;
}

export function formatRatio(estimate: Omit<RatioEstimate, "pValue"> | null | undefined): string {
  if (!estimate) return MISSING_VALUE_TEXT;
  const [ratio, lower, upper] = [estimate.ratio, estimate.lower, estimate.upper].map((value) =>
    value > 1000 ? "> 1,000" : value < 0.005 ? "< 0.01" : formatDecimal(value),
  );
  return `${ratio} (${lower} to ${upper})`;
}

/** Formats `a, b and c`. Items after the first `maxCount` are summarised as "N others". */
export function formatList(items: readonly string[], maxCount = 8, conjunction = " and "): string {
  const parts =
    items.length > maxCount + 1
      ? [...items.slice(0, maxCount), `${items.length - maxCount} others`]
      : items;
  return parts.length < 2
    ? parts.join("")
    : `${parts.slice(0, -1).join(", ")}${conjunction}${parts.at(-1)}`;
}

/** Omits a `description` that is a URL, a placeholder such as "NA", or equal to `name`. */
export function getGeneSetTitle({ name, description }: Omit<GeneSet, "genes">): string {
  const isUninformative = /^(https?:.*|n\/?a|none|)$/i.test(description) || description === name;
  return (isUninformative ? name : `${description} (${name})`).replaceAll("_", " ");
}
