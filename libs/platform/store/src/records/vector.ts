import { computeDotProduct } from "@metafactor/matrix";

/** A sparse vector of ids from the table `gene`, with weights of unit norm. */
export interface SparseGeneVector {
  genes: Int32Array;
  weights: Float32Array;
}

/** Scales `weights` to unit norm without overflow. Returns them unchanged if all are zero. */
export function normalizeWeights(weights: number[]): number[] {
  const maxMagnitude = weights.reduce((max, weight) => Math.max(max, Math.abs(weight)), 0);
  if (maxMagnitude === 0) return weights;
  const scaled = weights.map((weight) => weight / maxMagnitude);
  const norm = Math.sqrt(computeDotProduct(scaled, scaled));
  return scaled.map((weight) => weight / norm);
}

/** Returns `genes` and the normalised `weights` in Postgres's hexadecimal `bytea` format. */
export function packVector(genes: number[], weights: number[]): string {
  const parts = [Int32Array.from(genes), Float32Array.from(normalizeWeights(weights))];
  return `\\x${parts.map(({ buffer }) => Buffer.from(buffer).toString("hex")).join("")}`;
}

/** Returns views of the `count` genes and weights packed at the byte offset `start` of `buffer`. */
export function unpackVector(buffer: ArrayBuffer, start: number, count: number): SparseGeneVector {
  return {
    genes: new Int32Array(buffer, start, count),
    weights: new Float32Array(buffer, start + 4 * count, count),
  };
}
