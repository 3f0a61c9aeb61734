import type { LoadedMetaSignature } from "../load-results";
import { createTable, type TableFile } from "./tables";

/** The coefficients of the methods `clinical` and `combined`, if either was fitted. */
export function createCoefficientTables({ covariateModels }: LoadedMetaSignature): TableFile[] {
  const rows = covariateModels.flatMap(({ method, terms }) =>
    terms.map((term) => [
      method,
      term.covariate ?? "(recommended)",
      term.level,
      term.referenceLevel,
      term.covariate === undefined ? "standard deviation" : term.unit,
      term.coefficient,
      term.standardError,
      term.studyCount,
    ]),
  );
  const header = "method covariate level reference_level unit coefficient standard_error studies";
  return rows.length > 0 ? [createTable("coefficients.tsv", header, rows)] : [];
}
