// Factories of the table columns that the report and the explorer have in common.
import type { Concordance } from "@metafactor/evaluation";
import type { RatioEstimate } from "@metafactor/inference";
import { getConcordanceInterval, getRatioDirection } from "@metafactor/metrics";
import {
  formatConcordance,
  formatDecimal,
  formatInteger,
  MISSING_VALUE_TEXT,
  formatPValue,
  formatRatio,
} from "@metafactor/messages";
import type { DataColumn } from "./data-table";

export type ValueAccessor<Row, Value> = (row: Row) => Value | null | undefined;

export function createTextColumn<Row>(
  heading: string,
  value: ValueAccessor<Row, string>,
): DataColumn<Row> {
  return { heading, getValue: value, renderCell: (row) => value(row) || MISSING_VALUE_TEXT };
}

export function createNumberColumn<Row>(
  heading: string,
  value: ValueAccessor<Row, number>,
  format: (value: number) => string,
  minor = false,
): DataColumn<Row> {
  const show = (row: Row) => (value(row) == null ? MISSING_VALUE_TEXT : format(value(row)!));
  return { heading, getValue: value, renderCell: show, kind: "number", minor };
}

export function createCountColumn<Row>(
  heading: string,
  value: ValueAccessor<Row, number>,
  minor = false,
) {
  return createNumberColumn(heading, value, formatInteger, minor);
}

export function createDecimalColumn<Row>(
  heading: string,
  value: ValueAccessor<Row, number>,
  digits = 2,
  minor = false,
) {
  return createNumberColumn(heading, value, (number) => formatDecimal(number, digits), minor);
}

export function createPValueColumn<Row>(
  heading: string,
  value: ValueAccessor<Row, number>,
  minor = false,
): DataColumn<Row> {
  return { ...createNumberColumn(heading, value, formatPValue, minor), fields: { p_value: value } };
}

export function createConcordanceColumn<Row>(
  heading: string,
  getEstimate: ValueAccessor<Row, Concordance>,
): DataColumn<Row> {
  const value = (row: Row) => getEstimate(row)?.value;
  const getStandardError = (row: Row) => {
    const estimate = getEstimate(row);
    return estimate && getConcordanceInterval(estimate).standardError;
  };
  return {
    heading: `${heading} (95%\u00a0CI)`,
    getValue: value,
    renderCell: (row) => formatConcordance(getEstimate(row)),
    fields: { concordance: value, standard_error: getStandardError },
    kind: "number",
  };
}

/** A hazard ratio or odds ratio with its interval. `field` names the ratio in an exported table. */
export function createRatioColumn<Row>(
  heading: string,
  getEstimate: ValueAccessor<Row, Omit<RatioEstimate, "pValue">>,
  field = "hazard_ratio",
): DataColumn<Row> {
  const value = (row: Row) => getEstimate(row)?.ratio;
  return {
    heading: `${heading} (95%\u00a0CI)`,
    getValue: value,
    renderCell(row) {
      const estimate = getEstimate(row);
      if (!estimate) return MISSING_VALUE_TEXT;
      const [ratio, interval] = formatRatio(estimate).split(/ (?=\()/);
      return (
        <span class={["ratio better", "ratio", "ratio worse"][getRatioDirection(estimate) + 1]}>
          <b>{ratio}</b> <small>{interval}</small>
        </span>
      );
    },
    fields: {
      [field]: value,
      lower: (row) => getEstimate(row)?.lower,
      upper: (row) => getEstimate(row)?.upper,
    },
    kind: "number",
  };
}
