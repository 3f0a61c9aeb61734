import type { v1 } from "@metafactor/contracts";
import { type Matrix, createRange } from "@metafactor/matrix";

export function toComponentsMessage(components?: Matrix): v1.IGeneComponents | undefined {
  return components && { rank: components.columnIds.length, loadings: [...components.values] };
}

/** Undefined unless the message has `rank` finite loadings for each of `genes`. */
export function fromComponentsMessage(
  message: v1.IGeneComponents | null | undefined,
  genes: string[],
): Matrix | undefined {
  if (!message) return undefined;
  const [rank, values] = [message.rank ?? 0, Float64Array.from(message.loadings ?? [])];
  const isValid =
    rank <= genes.length && values.length === rank * genes.length && values.every(Number.isFinite);
  return isValid ? { rowIds: genes, columnIds: createRange(rank).map(String), values } : undefined;
}
