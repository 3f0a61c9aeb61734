// The results of the meta-signature's method `factors`, as fitted to all studies.
import { getColumn, argsortByMagnitude } from "@metafactor/matrix";
import type { LoadedMetaSignature } from "../load-results";
import type { ProbeLookup } from "../probe-lookup";
import { createTable, type TableFile } from "./tables";

type Factors = NonNullable<LoadedMetaSignature["factors"]>;

export function createFactorMethodTable(
  { fit, survival, threshold, signatures }: Factors,
  probes: ProbeLookup,
): TableFile {
  const ids = fit.loadings.rowIds;
  const rows = fit.factors.map(({ name, size, stability }, factor) => {
    const { inclusionProbability, coefficient = NaN } = survival?.covariates[factor] ?? {};
    const probabilities = getColumn(fit.probability, factor);
    const genes = argsortByMagnitude(getColumn(fit.loadings, factor))
      .filter((row) => probabilities[row] > threshold && !signatures.includes(ids[row]))
      .map((row) => probes.get(ids[row])!.symbol ?? ids[row]);
    return [name, size, stability, inclusionProbability, Math.exp(coefficient), genes.join(",")];
  });
  return createTable("factors.tsv", "factor size stability probability hazard_ratio genes", rows);
}
