import {
  getLeafValue,
  getLeftFraction,
  getSplitFeature,
  getSplitThreshold,
  isLeaf,
} from "@metafactor/kernels";
import { MISSING_BIN } from "./bins";

/**
 * The index of each tree's root and of each split's right child. Undefined unless `nodes` is one or more
 * complete trees on `geneCount` genes. A child always follows its parent, so every descent terminates.
 */
export function indexTrees(nodes: Int32Array, geneCount: number) {
  const roots: number[] = [];
  const rightChildren = new Int32Array(nodes.length);
  /** The splits whose left subtree is not yet complete. */
  const openSplits: number[] = [];
  let isComplete = true;
  for (let index = 0; index < nodes.length; index++) {
    if (isComplete) roots.push(index);
    isComplete = isLeaf(nodes[index]) && openSplits.length === 0;
    if (isComplete) continue;
    if (isLeaf(nodes[index])) rightChildren[openSplits.pop()!] = index + 1;
    else if (getSplitFeature(nodes[index]) < geneCount) openSplits.push(index);
    else return undefined;
  }
  return isComplete && roots.length > 0 ? { roots, rightChildren } : undefined;
}

/**
 * Each sample's mean leaf value. `bins` is genes × `sampleCount`. At a split on a missing gene, a sample
 * descends into both children, weighted by their fractions of the training samples (Quinlan 1993).
 */
export function averageTrees(nodes: Int32Array, bins: Uint8Array, sampleCount: number) {
  const { roots, rightChildren } = indexTrees(nodes, bins.length / sampleCount)!;
  const totals = new Float64Array(sampleCount);
  const pending: { index: number; weight: number }[] = [];
  for (const root of roots) {
    for (let sample = 0; sample < sampleCount; sample++) {
      for (let index = root, weight = 1; ;) {
        const node = nodes[index];
        if (isLeaf(node)) {
          totals[sample] += weight * getLeafValue(node);
          if (pending.length === 0) break;
          ({ index, weight } = pending.pop()!);
          continue;
        }
        const bin = bins[getSplitFeature(node) * sampleCount + sample];
        if (bin === MISSING_BIN) {
          const leftWeight = weight * getLeftFraction(node);
          pending.push({ index: rightChildren[index++], weight: weight - leftWeight });
          weight = leftWeight;
        } else index = bin > getSplitThreshold(node) ? rightChildren[index] : index + 1;
      }
    }
  }
  return totals.map((total) => total / roots.length);
}
