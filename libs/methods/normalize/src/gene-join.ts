import { type Matrix, dropMissingValues, getRow, computeVariance } from "@metafactor/matrix";
import type { DropReason } from "./screen";

/** A feature's annotation: one gene, several, or none. */
export type GeneAnnotation = { symbol: string } | "ambiguous" | "no symbol";

export interface GeneJoinResult {
  /** The retained rows, in matrix order. */
  kept: { row: number; key: string; symbol: string | null }[];
  dropped: { row: number; reason: DropReason }[];
}

/** Removes the version from an Ensembl id: `ENSG00000141510.16` becomes `ENSG00000141510`. */
export function stripEnsemblVersion(id: string): string {
  return id.replace(/^(ENS[A-Z]*[GT]\d{11})\.\d+$/, "$1");
}

export function parseSymbols(annotation: string): GeneAnnotation {
  const parts = annotation.split(/\/\/\/|[;,]/).map((part) => stripEnsemblVersion(part.trim()));
  const symbols = new Set(parts.filter((part) => !/^-*$/.test(part)));
  if (symbols.size === 1) return { symbol: [...symbols][0] };
  return symbols.size === 0 ? "no symbol" : "ambiguous";
}

/**
 * Selects one of `rows` for each key. Identical rows count once, and are ambiguous if they are
 * annotated with different genes.
 */
export function joinGenes(
  matrix: Matrix,
  rows: number[],
  genes: GeneAnnotation[],
  joinBy: "symbol" | "feature",
): GeneJoinResult {
  const ids = matrix.rowIds;
  const dropped: GeneJoinResult["dropped"] = [];
  const candidates: GeneJoinResult["kept"] = [];
  const getSymbol = (row: number) => (typeof genes[row] === "string" ? null : genes[row].symbol);

  for (const duplicates of groupIdenticalRows(matrix, rows)) {
    const annotated = duplicates.filter((row) => getSymbol(row) !== null);
    const conflict = new Set(annotated.map(getSymbol)).size > 1;
    const choices = joinBy === "symbol" && annotated.length > 0 ? annotated : duplicates;
    const row = choices.reduce((a, b) => (ids[b] < ids[a] ? b : a));
    for (const duplicate of duplicates)
      if (duplicate !== row) dropped.push({ row: duplicate, reason: "identical" });

    const symbol = conflict ? null : getSymbol(row);
    const key = joinBy === "symbol" ? symbol : stripEnsemblVersion(ids[row]);
    if (key) candidates.push({ row, key, symbol });
    else if (conflict) dropped.push({ row, reason: "identical" });
    else dropped.push({ row, reason: genes[row] === "ambiguous" ? "ambiguous" : "no symbol" });
  }
  const kept = new Set(selectMostVariableRows(matrix, candidates));
  for (const candidate of candidates) {
    if (!kept.has(candidate)) dropped.push({ row: candidate.row, reason: "less variable" });
  }
  return { kept: [...kept], dropped };
}

/**
 * For each key, the row with the largest variance, with ties broken by id. The result is in matrix
 * order.
 */
export function selectMostVariableRows<T extends { row: number; key: string }>(
  matrix: Matrix,
  candidates: T[],
): T[] {
  const computeRowVariance = ({ row }: T) =>
    computeVariance(dropMissingValues(getRow(matrix, row))) || 0;
  const isPreferred = (a: T, b: T) => {
    const difference = computeRowVariance(a) - computeRowVariance(b);
    return difference > 0 || (difference === 0 && matrix.rowIds[a.row] < matrix.rowIds[b.row]);
  };
  const best = new Map<string, T>();
  for (const candidate of candidates) {
    const current = best.get(candidate.key);
    if (!current || isPreferred(candidate, current)) best.set(candidate.key, candidate);
  }
  return [...best.values()].sort((a, b) => a.row - b.row);
}

/** Groups the rows that have identical values, including missing values. */
export function groupIdenticalRows(matrix: Matrix, rows: number[]): number[][] {
  const groups: number[][] = [];
  const byHash = new Map<number, number[][]>();
  const value = new Float64Array(1);
  const words = new Int32Array(value.buffer);
  for (const row of rows) {
    const values = getRow(matrix, row);
    let hash = 0;
    for (let j = 0; j < values.length; j++) {
      // Canonicalizes ±0 and NaN, which have several bit patterns.
      value[0] = values[j] || 0;
      hash = Math.imul(hash ^ words[0], 0x9e3779b1) ^ words[1];
      hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
    }
    const bucket = byHash.get(hash) ?? [];
    const group = bucket.find(([other]) =>
      getRow(matrix, other).every((x, j) => x === values[j] || Object.is(x, values[j])),
    );
    if (group) group.push(row);
    else {
      groups.push([row]);
      byHash.set(hash, [...bucket, groups[groups.length - 1]]);
    }
  }
  return groups;
}
