// A forest is its trees' nodes in preorder, 32 bits each, so a split's left child is the next node.
// A leaf has bit 0 set, and its value in the other bits, as a signed multiple of 2⁻¹⁶.
// A split has its feature in bits 16–31, its threshold in bits 10–15, and its left fraction in bits 1–9.
import { withArena } from "./arena";
import { VectorRandom } from "./random";

export const isLeaf = (node: number) => (node & 1) === 1;
export const getLeafValue = (node: number) => (node >> 1) / 65_536;
export const getSplitFeature = (node: number) => node >>> 16;
/** The highest bin of the left child. */
export const getSplitThreshold = (node: number) => (node >> 10) & 63;
/** The fraction of the split's in-bag samples that its left child has. */
export const getLeftFraction = (node: number) => (((node >> 1) & 511) + 0.5) / 512;

export interface ForestData {
  /** Features × samples, row by row: bin indices from 0 to 63. There are at most 65,536 features. */
  bins: Uint8Array;
  /** With `times`, 1 for an event and 0 for a censored time. Otherwise any number. */
  responses: ArrayLike<number>;
  /**
   * Ascending. With them, splits maximise the log-rank statistic, and a leaf's value is its mortality:
   * its mean cumulative hazard at the times of all events. Without them, splits minimise the sum of
   * squares, and a leaf's value is its mean response.
   */
  times?: ArrayLike<number>;
}

export interface ForestSettings {
  treeCount: number;
  /** The number of features that each node tries: `mtry`. */
  candidateCount: number;
  /** The minimum number of in-bag samples in a leaf, with their repeats. At least 1. */
  minLeafSize: number;
}

/** For each sample: its time's rank, its response, and the fraction of events at or after its time. */
function writeRecords(records: Float32Array, { responses, times }: ForestData): void {
  let eventCount = 0;
  for (let i = 0; i < responses.length; i++) eventCount += records[4 * i + 1] = responses[i];
  if (!times) return;
  for (let i = 0, first = 0, earlierCount = 0, laterCount = eventCount; i < times.length; i++) {
    if (times[i] !== times[first]) [first, laterCount] = [i, eventCount - earlierCount];
    earlierCount += responses[i];
    records[4 * i] = first;
    records[4 * i + 2] = laterCount / (eventCount || 1);
  }
}

/** Grows trees on bootstrap samples. A feature's importance is the sum of its splits' statistics. */
export function growForest(
  data: ForestData,
  { treeCount, candidateCount, minLeafSize }: ForestSettings,
  random: { drawBits: () => number },
): { nodes: Int32Array; importance: Float64Array } {
  const sampleCount = data.responses.length;
  const featureCount = data.bins.length / sampleCount;
  if (!Number.isInteger(featureCount))
    throw new RangeError(`${data.bins.length} bins are not rows of ${sampleCount} samples.`);
  return withArena((arena) => {
    const bins = arena.allocateUint8(data.bins.length);
    bins.set(data.bins);
    const records = arena.allocateFloat32(4 * sampleCount);
    writeRecords(records, data);
    const features = arena.allocateInt32(featureCount);
    features.set(Array.from(features.keys()));
    const importance = arena.allocateFloat64(featureCount);
    arena.kernels.bindForest(
      bins.byteOffset,
      records.byteOffset,
      arena.allocateBytes(4 * sampleCount),
      arena.allocateBytes(16 * sampleCount),
      arena.allocateBytes(4 * Math.max(sampleCount, featureCount)),
      features.byteOffset,
      importance.byteOffset,
      new VectorRandom(arena, random).state,
      sampleCount,
      featureCount,
      Number(data.times !== undefined),
    );
    // A tree has at most sampleCount / minLeafSize leaves, and one split fewer.
    const nodes = arena.allocateInt32(2 * treeCount * Math.ceil(sampleCount / minLeafSize));
    let nodeCount = 0;
    for (let tree = 0; tree < treeCount; tree++) {
      const address = nodes.byteOffset + 4 * nodeCount;
      nodeCount += arena.kernels.growTree(
        address,
        Math.min(candidateCount, featureCount),
        minLeafSize,
      );
    }
    return { nodes: nodes.slice(0, nodeCount), importance: importance.slice() };
  });
}
