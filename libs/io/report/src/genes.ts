import { getColumn, type Matrix, argsortByMagnitude } from "@metafactor/matrix";
import { SIGNATURE_THRESHOLD } from "@metafactor/regression";
import type { ReportExperiment, ReportFactors } from "./types";

/** The genes of a signature or a factor. */
export interface MemberGenes {
  /** For each row of the fit: the sign of its weight if it is in the set, and otherwise 0. */
  signs: Int8Array;
  size: number;
  positiveCount: number;
  /** The genes with the largest absolute weights, without duplicates, each with its sign. */
  topGenes: string;
}

const TOP_GENE_COUNT = 5;

export function formatSignedName(name: string, weight: number): string {
  return `${name}${weight > 0 ? "↑" : "↓"}`;
}

function selectMembers(
  probability: Matrix,
  weight: Matrix,
  column: number,
  isMember: (row: number, probability: number) => boolean,
  symbols: ReportFactors["symbols"],
): MemberGenes {
  const [probabilities, weights] = [probability, weight].map((matrix) => getColumn(matrix, column));
  const signs = Int8Array.from(weights, (value, row) =>
    isMember(row, probabilities[row]) ? Math.sign(value) : 0,
  );
  const members = argsortByMagnitude(weights.map((weight, row) => (signs[row] === 0 ? 0 : weight)));
  const topGenes = new Set<string>();
  for (const row of members) {
    topGenes.add(formatSignedName(symbols?.[row] ?? weight.rowIds[row], signs[row]));
    if (topGenes.size === TOP_GENE_COUNT) break;
  }
  const positiveCount = members.filter((row) => signs[row] > 0).length;
  return { signs, size: members.length, positiveCount, topGenes: [...topGenes].join(", ") };
}

export function getSignatureGenes({ fit, symbols }: ReportExperiment, term: string): MemberGenes {
  const column = fit.effect.columnIds.indexOf(term);
  return selectMembers(
    fit.probability,
    fit.effect,
    column,
    (_, value) => value > SIGNATURE_THRESHOLD,
    symbols,
  );
}

export function getFactorGenes(
  { fit, symbols, signatures, threshold }: ReportFactors,
  factor: number,
): MemberGenes {
  const isMember = (row: number, value: number) =>
    value > threshold && !signatures.includes(fit.loadings.rowIds[row]);
  return selectMembers(fit.probability, fit.loadings, factor, isMember, symbols);
}

/** Returns the gene symbol of the factor model's variable `id`, or `id` if it has none. */
export function getVariableName({ fit, symbols }: ReportFactors, id: string): string {
  return symbols?.[fit.loadings.rowIds.indexOf(id)] ?? id;
}

/** Returns `name`, followed by the anchor's name if it is a factor with a `label`. */
export function formatScoreName(factors: ReportFactors | undefined, name: string): string {
  const label = factors?.fit.factors.find((factor) => factor.name === name)?.label;
  return factors && label ? `${name} (${getVariableName(factors, label)})` : name;
}
