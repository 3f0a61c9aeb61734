import { computeDotProduct, computeMean, dropMissingValues } from "@metafactor/matrix";
import { imputeRows } from "./gaussian";
import { encodeTerms } from "./terms";
import type { CovariateCohort, CovariateModel, ModelTerm } from "./types";

export { isEncodable } from "./terms";

/** With fewer values of a term in a cohort, the training mean replaces the cohort's. */
const MIN_MEAN_COUNT = 10;

type TermScale = Pick<ModelTerm, "mean" | "standardDeviation">;

/**
 * For each patient, every term's standard score under the training mean. A missing value is its
 * conditional mean given the patient's other terms. The regression is about the cohort's own means,
 * unless `isSingleSample`, in which case no patient affects another.
 */
export function createDesignRows(
  terms: TermScale[],
  correlation: ArrayLike<number>,
  { samples, columns }: { samples: string[]; columns: Float64Array[] },
  isSingleSample = false,
): Float64Array[] {
  const centers = columns.map((values, k) => {
    const known = dropMissingValues(values);
    return isSingleSample || known.length < MIN_MEAN_COUNT ? terms[k].mean : computeMean(known);
  });
  const rows = samples.map((_, patient) =>
    Float64Array.from(
      terms,
      (term, k) => (columns[k][patient] - centers[k]) / term.standardDeviation,
    ),
  );
  imputeRows(rows, correlation);
  return rows.map((row) =>
    row.map((value, k) => value + (centers[k] - terms[k].mean) / terms[k].standardDeviation),
  );
}

/** The log hazard or odds ratio against the mean training patient. All NaN if `cohort` has none of the terms. */
export function predictCovariateModel(
  { terms, correlation }: CovariateModel,
  cohort: CovariateCohort,
  isSingleSample = false,
): Float64Array {
  const { samples } = cohort;
  const columns = encodeTerms(terms, cohort);
  if (columns.every((values) => values.every(Number.isNaN)))
    return Float64Array.from(samples, () => NaN);
  const weights = terms.map((term) => term.coefficient * term.standardDeviation);
  const rows = createDesignRows(terms, correlation, { samples, columns }, isSingleSample);
  return Float64Array.from(rows, (row) => computeDotProduct(row, weights));
}
