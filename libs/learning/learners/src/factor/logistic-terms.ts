import { fitStratifiedModel } from "@metafactor/evaluation";
import type { KnownOutcomes } from "@metafactor/learning";
import {
  computeMean,
  computeStandardDeviation,
  concatenateColumns,
  getColumn,
  getRows,
  type Matrix,
} from "@metafactor/matrix";
import type { RiskTerm } from "@metafactor/survival";

/**
 * Ridge logistic regression on the standardised rows of `scores`, which are in the order of the
 * outcomes, with an intercept for each study. The coefficients' prior variances sum to 1, so the
 * prior standard deviation of the log odds is about 1 for any number of scores.
 */
export function fitLogisticTerms(
  studies: (Pick<KnownOutcomes, "events"> & { scores: Matrix })[],
): RiskTerm[] {
  const scores = concatenateColumns(studies.map(({ scores }) => scores));
  const terms = getRows(scores).map((values, row) => ({
    name: scores.rowIds[row],
    centre: computeMean(values),
    spread: computeStandardDeviation(values) || 1,
  }));
  const strata = studies.map(({ scores, events }) => ({
    rows: Array.from(events, (_, patient) =>
      getColumn(scores, patient).map((value, k) => (value - terms[k].centre) / terms[k].spread),
    ),
    outcomes: { years: [], events },
  }));
  const estimates = fitStratifiedModel(
    strata,
    terms.map(() => terms.length),
  );
  return terms.map((term, k) => ({ ...term, coefficient: estimates?.[k].value ?? 0 }));
}
