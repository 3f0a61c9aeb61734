import { createMultiIndexMap } from "@metafactor/matrix";
import { stripEnsemblVersion } from "@metafactor/normalize";
import type { GeneIdentifiers } from "../types";

/**
 * The feature id of each of `rows` and, if ids repeat, its occurrence index among rows with that
 * id.
 */
export function identifyProbes(ids: string[], rows: number[]): Omit<GeneIdentifiers, "symbols"> {
  const byId = groupRowsById(ids);
  const occurrences = rows.map((row) => byId.get(stripEnsemblVersion(ids[row]))!.indexOf(row));
  return {
    features: rows.map((row) => ids[row]),
    ...(occurrences.some(Boolean) && { occurrences }),
  };
}

/** Groups row indices by id, ignoring Ensembl version suffixes. */
export function groupRowsById(ids: string[]): Map<string, number[]> {
  return createMultiIndexMap(ids.map(stripEnsemblVersion));
}
