// Encodes covariates as the columns of a design matrix.
import { createIndexMap } from "@metafactor/matrix";
import type { CovariateCohort, TermDefinition } from "./types";

/** A rarer level is treated as a missing value. */
const MIN_LEVEL_COUNT = 5;
const MAX_LEVELS = 30;

/** The value of `covariate` for each of `samples`. */
function getValues({ samples, covariates }: CovariateCohort, covariate: string) {
  const values = covariates?.columns.find(({ name }) => name === covariate)?.values ?? [];
  const indices = createIndexMap(covariates?.samples ?? []);
  return samples.map((sample) => values[indices.get(sample) ?? -1] ?? null);
}

/** Whether most `values` are labels, or a frequent label accompanies 0 and 1, as "former" does no and yes. */
function isCategorical(values: (number | string)[]): boolean {
  const labels = values.filter((value) => typeof value === "string");
  if (2 * labels.length > values.length) return true;
  return (
    values.every((value) => typeof value === "string" || value === 0 || value === 1) &&
    Map.groupBy(labels, String)
      .values()
      .some(({ length }) => length >= MIN_LEVEL_COUNT)
  );
}

/** The reference of a categorical covariate is its most frequent level. */
export function defineTerms(cohorts: CovariateCohort[]): TermDefinition[] {
  const columns = cohorts.flatMap(({ covariates }) => covariates?.columns ?? []);
  const terms = [...Map.groupBy(columns, ({ name }) => name)].flatMap(
    ([covariate, [{ unit }]]): TermDefinition[] => {
      const values = cohorts
        .flatMap((cohort) => getValues(cohort, covariate))
        .filter((value) => value !== null);
      if (!isCategorical(values)) return [{ covariate, unit }];
      const [referenceLevel, ...levels] = [...Map.groupBy(values, String)]
        .filter(([, { length }]) => length >= MIN_LEVEL_COUNT)
        .sort(([a, first], [b, second]) => second.length - first.length || (a < b ? -1 : 1))
        .slice(0, MAX_LEVELS)
        .map(([level]) => level);
      return levels.map((level) => ({ covariate, level, referenceLevel }));
    },
  );
  return cohorts.some(({ score }) => score) ? [...terms, {}] : terms;
}

/** Whether `terms` can encode `value` of `covariate`: as a number, or as one of its levels. */
export function isEncodable(
  terms: TermDefinition[],
  covariate: string,
  value: number | string,
): boolean {
  return terms.some(
    (term) =>
      term.covariate === covariate &&
      (term.level === undefined
        ? typeof value === "number"
        : [term.level, term.referenceLevel].includes(String(value))),
  );
}

/** For each term, its value in each sample. It is NaN if missing or not encodable. */
export function encodeTerms(terms: TermDefinition[], cohort: CovariateCohort): Float64Array[] {
  return terms.map(({ covariate, level }) => {
    if (covariate === undefined)
      return cohort.score ?? Float64Array.from(cohort.samples, () => NaN);
    return Float64Array.from(getValues(cohort, covariate), (value) => {
      if (value === null || !isEncodable(terms, covariate, value)) return NaN;
      return Number(level === undefined ? value : String(value) === level);
    });
  });
}
