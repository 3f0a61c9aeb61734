// Tests whether two clinical records describe the same patient.
import type { ClinicalCovariates } from "../types";

/** The false discovery rate for pairs that are matched by their clinical records alone. */
const FALSE_DISCOVERY_RATE = 0.01;
const MIN_AGREEING_FIELDS = 3;

/** The id and follow-up time may differ between a patient's records. `mustMatch` fields may not. */
const FIELD_RULES = [
  { field: "age", tolerance: 0.99, mustMatch: true },
  { field: "size", tolerance: 0.5, mustMatch: true },
  { field: "grade", tolerance: 0, mustMatch: true },
  { field: "node", tolerance: 0, mustMatch: true },
  { field: "follow-up", tolerance: 1 / 365, mustMatch: false },
  { field: "id", tolerance: 0, mustMatch: false },
] as const;

export interface ClinicalRecords {
  ids: string[];
  facts: ClinicalCovariates;
  /** Follow-up in years, negative if it ended in the event. */
  followUp: Float64Array;
}

export class RecordComparison {
  private readonly fields;

  constructor(
    private readonly a: ClinicalRecords,
    private readonly b: ClinicalRecords,
  ) {
    const codes = new Map([...a.ids, ...b.ids].map((id, code) => [id, code]));
    const getFieldValues = ({ ids, facts, followUp }: ClinicalRecords) => ({
      ...facts,
      "follow-up": followUp,
      id: Float64Array.from(ids, (id) => codes.get(id)!),
    });
    const [valuesA, valuesB] = [getFieldValues(a), getFieldValues(b)];
    this.fields = FIELD_RULES.flatMap(({ field, tolerance, mustMatch }) => {
      const [x, y] = [valuesA[field], valuesB[field]];
      if (!x || !y) return [];
      const [inY, inX] = [
        computeMatchFrequencies(x, y, tolerance),
        computeMatchFrequencies(y, x, tolerance),
      ];
      return { field, tolerance, mustMatch, x, y, inY, inX };
    });
  }

  /**
   * The fields on which records `i` and `j` agree, and the `mustMatch` fields on which they differ.
   */
  compareFields(i: number, j: number): Record<"agreeing" | "differing", string[]> {
    const selectFieldNames = (predicate: (field: (typeof this.fields)[number]) => boolean) =>
      this.fields.filter(predicate).map(({ field }) => field);
    return {
      agreeing: selectFieldNames(({ x, y, tolerance }) => Math.abs(x[i] - y[j]) <= tolerance),
      differing: selectFieldNames(
        ({ x, y, tolerance, mustMatch }) => mustMatch && Math.abs(x[i] - y[j]) > tolerance,
      ),
    };
  }

  /** The probability that two unrelated patients agree this well, assuming independent fields. */
  computeMatchProbability(i: number, j: number): number {
    let probability = 1;
    for (const { x, y, inX, inY, tolerance, mustMatch } of this.fields) {
      const difference = Math.abs(x[i] - y[j]);
      if (difference <= tolerance) probability *= Math.max(inY[i], inX[j]);
      else if (mustMatch && difference > tolerance) return 1;
    }
    return probability;
  }

  /**
   * Each record's best match, if significant by the Benjamini–Hochberg procedure over all pairs.
   */
  findMatches(): [number, number][] {
    const [rows, columns] = [this.a.ids.length, this.b.ids.length];
    const best = this.a.ids.map((_, i) => {
      let [match, minProbability] = [-1, 1];
      for (let j = this.a === this.b ? i + 1 : 0; j < columns; j++) {
        const probability = this.computeMatchProbability(i, j);
        if (probability < minProbability) [match, minProbability] = [j, probability];
      }
      return { i, j: match, chance: minProbability };
    });
    const ranked = best
      .filter(
        ({ i, j }) => j >= 0 && this.compareFields(i, j).agreeing.length >= MIN_AGREEING_FIELDS,
      )
      .sort((p, q) => p.chance - q.chance);
    const last = ranked.findLastIndex(
      ({ chance: probability }, rank) =>
        probability * rows * columns <= FALSE_DISCOVERY_RATE * (rank + 1),
    );
    return ranked.slice(0, last + 1).map(({ i, j }) => [i, j]);
  }
}

/** For each of `values`, the fraction of the non-missing `others` within `tolerance` of it. */
function computeMatchFrequencies(
  values: Float64Array,
  others: Float64Array,
  tolerance: number,
): Float64Array {
  const known = others.filter((other) => !Number.isNaN(other));
  return values.map((value) => {
    let matchCount = 0;
    for (let k = 0; k < known.length; k++)
      if (Math.abs(value - known[k]) <= tolerance) matchCount++;
    return matchCount / known.length;
  });
}
