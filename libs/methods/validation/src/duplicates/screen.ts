import { withArena } from "@metafactor/kernels";
import { computeDotProduct, type Matrix, createIndexMap } from "@metafactor/matrix";
import type { DuplicateMatch, DuplicateScreenResult } from "../types";
import { parseTcgaBarcode } from "./barcode";
import { findNeighbors, NEIGHBOR_COUNT, type NearestNeighbors } from "./neighbors";
import { computeResidualProfiles, selectSharedRows } from "./profiles";
import { RecordComparison, type ClinicalRecords } from "./records";

/** The minimum numbers of shared genes for the correlation test and for the identity test. */
export const MIN_SHARED_GENES = 20;
const MIN_IDENTICAL_VALUES = 5;
/** Correlation thresholds for records that conflict, that are uninformative, and that agree. */
const [HIGH_CORRELATION, MEDIUM_CORRELATION, LOW_CORRELATION] = [0.7, 0.5, 0.25];
/**
 * The margin by which a pair must exceed its samples' last neighbors, which excludes rare subtypes.
 */
const NEIGHBOR_MARGIN = 0.15;
/** Records confirm a weakly correlated pair if their chance match probability is at most this. */
const MAX_MATCH_PROBABILITY = 0.01;

export interface ScreenedStudy extends ClinicalRecords {
  /** Genes × samples, on the study's original scale. */
  expression: Matrix;
  /** The columns that the records describe. */
  samples: string[];
}

/**
 * Finds pairs of samples that appear to be one patient. If `a` is `b`, it screens within that
 * study.
 */
export function screenForDuplicates(a: ScreenedStudy, b: ScreenedStudy): DuplicateScreenResult {
  const rows = selectSharedRows([a.expression, b.expression]);
  const genes = rows[0].length;
  const columns = [a, b].map(({ expression, samples }) => {
    const columnBySample = createIndexMap(expression.columnIds);
    return samples.map((sample) => columnBySample.get(sample)!);
  });
  const records = new RecordComparison(a, b);
  const evidenceByPair = new Map<number, DuplicateMatch["evidence"]>();
  const width = b.samples.length;
  const flagPair = (i: number, j: number, evidence: DuplicateMatch["evidence"]) => {
    const key = a === b && j < i ? j * width + i : i * width + j;
    if ((a !== b || i !== j) && !evidenceByPair.has(key)) evidenceByPair.set(key, evidence);
  };

  return withArena((arena) => {
    if (genes >= MIN_IDENTICAL_VALUES) {
      for (const [i, j] of findIdenticalPairs(rows, columns)) flagPair(i, j, "identical");
    }
    const distinct = columns.slice(0, a === b ? 1 : 2);
    const profiles =
      genes >= MIN_SHARED_GENES ? computeResidualProfiles(arena, rows, distinct) : [];
    const [profilesA, profilesB] = [profiles.at(0), profiles.at(-1)];
    if (profilesA && profilesB) {
      for (const { i, j, correlation, isConclusive } of findCorrelatedPairs(
        findNeighbors(profilesA, profilesB),
      )) {
        const isContradicted =
          correlation < HIGH_CORRELATION && records.compareFields(i, j).differing.length > 0;
        if (isConclusive && !isContradicted) flagPair(i, j, "expression");
        else if (records.computeMatchProbability(i, j) <= MAX_MATCH_PROBABILITY)
          flagPair(i, j, "both");
      }
    }
    for (const [i, j] of records.findMatches()) flagPair(i, j, "clinical");
    // Only TCGA barcodes are matched: other ids, such as "1", may coincide between studies.
    const indexInA = createIndexMap(a.ids);
    b.ids.forEach(
      (id, j) =>
        indexInA.has(id) && parseTcgaBarcode(id) && flagPair(indexInA.get(id)!, j, "clinical"),
    );

    const matches = [...evidenceByPair]
      .sort(([p], [q]) => p - q)
      .map(([key, evidence]): DuplicateMatch => {
        const [i, j] = [Math.floor(key / width), key % width];
        return {
          samples: [a.samples[i], b.samples[j]],
          evidence,
          correlation:
            profilesA && profilesB
              ? Math.min(1, computeDotProduct(profilesA.getRow(i), profilesB.getRow(j)))
              : null,
          ...records.compareFields(i, j),
        };
      });
    return { genes, matches };
  });
}

function* findCorrelatedPairs({ nearest: [neighborsA, neighborsB], spread: sd }: NearestNeighbors) {
  // With few genes, the maximum correlation among unrelated pairs can exceed the fixed thresholds.
  const computeNullMaximum = (pairs: number) => Math.tanh(sd * Math.sqrt(2 * Math.log(pairs)));
  const pairs = neighborsA.length * neighborsB.length;
  const lowThreshold = Math.max(LOW_CORRELATION, computeNullMaximum(10 * pairs));
  // One pair may exceed the lower threshold by chance, but a quarter of a study will not.
  const mutual = neighborsA.filter(
    ([best], i) =>
      best.correlation >= Math.max(MEDIUM_CORRELATION, lowThreshold) &&
      neighborsB[best.sample][0].sample === i,
  );
  const hasLargeOverlap =
    4 * mutual.length >= Math.max(20, Math.min(neighborsA.length, neighborsB.length));
  const highThreshold = Math.max(
    MEDIUM_CORRELATION,
    hasLargeOverlap ? lowThreshold : computeNullMaximum(1e5 * pairs),
  );
  for (const [i, neighbours] of neighborsA.entries()) {
    for (const [rank, { sample: j, correlation }] of neighbours.entries()) {
      if (correlation < lowThreshold) break;
      const background = Math.max(
        neighbours[NEIGHBOR_COUNT - 1].correlation,
        neighborsB[j][NEIGHBOR_COUNT - 1].correlation,
      );
      if (correlation >= Math.max(highThreshold, background + NEIGHBOR_MARGIN))
        yield { i, j, correlation, isConclusive: true };
      else if (rank === 0 && neighborsB[j][0].sample === i)
        yield { i, j, correlation, isConclusive: false };
    }
  }
}

/** Pairs each sample of the second study with a sample of the first that has identical values. */
function findIdenticalPairs(rows: Float64Array[][], columns: number[][]): [number, number][] {
  const [keysA, keysB] = rows.map((genes, study) => {
    const leading = genes.slice(0, 100);
    return columns[study].map((column) => {
      const values = leading.map((row) => row[column]);
      // Samples at a detection limit can have identical values without being duplicates.
      return new Set(values).size >= MIN_IDENTICAL_VALUES ? values.join() : undefined;
    });
  });
  const indexInA = new Map(keysA.map((key, i) => [key, i]));
  return keysB.flatMap((key, j): [number, number][] =>
    key !== undefined && indexInA.has(key) ? [[indexInA.get(key)!, j]] : [],
  );
}
