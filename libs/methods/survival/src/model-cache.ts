/**
 * Scores and modes of fitted models, in a fixed-size open-addressing hash table that is cleared
 * when full. Members may be in any order, and coefficients follow that order.
 */
export class ModelCache {
  private readonly entries: Float64Array;
  /** Offsets into `entries`; 0 marks an empty slot. */
  private readonly slots: Int32Array;
  private end = 1;
  /**
   * The header's length. An entry is a model's size, score and baselines, then member–coefficient
   * pairs.
   */
  private readonly headerLength: number;

  /**
   * `capacity` is a power of two, in numbers. A mode's coefficients start at `coefficientOffset`.
   */
  constructor(
    capacity: number,
    private readonly coefficientOffset: number,
  ) {
    this.headerLength = 2 + coefficientOffset;
    this.entries = new Float64Array(capacity);
    // Every entry except the null model's has at least six numbers, so a third of the slots stay
    // empty.
    this.slots = new Int32Array(capacity / 4);
  }

  /** Returns the model's score and writes its mode to `mode`, or returns NaN on a cache miss. */
  getScore(members: readonly number[], mode: Float64Array): number {
    const { entries, slots } = this;
    for (let slot = this.getFirstSlot(members); slots[slot] !== 0; slot = this.getNextSlot(slot)) {
      const start = slots[slot];
      if (!this.matchesEntry(start, members)) continue;
      for (let j = 0; j < this.coefficientOffset; j++) mode[j] = entries[start + 2 + j];
      for (let j = 0, offset = start + this.headerLength; j < members.length; j++, offset += 2) {
        mode[this.coefficientOffset + members.indexOf(entries[offset])] = entries[offset + 1];
      }
      return entries[start + 1];
    }
    return NaN;
  }

  setScore(members: readonly number[], mode: Float64Array, score: number): void {
    const { entries, slots } = this;
    if (this.end + this.headerLength + 2 * members.length > entries.length) {
      slots.fill(0);
      this.end = 1;
    }
    let slot = this.getFirstSlot(members);
    while (slots[slot] !== 0) slot = this.getNextSlot(slot);
    slots[slot] = this.end;
    entries[this.end++] = members.length;
    entries[this.end++] = score;
    for (let j = 0; j < this.coefficientOffset; j++) entries[this.end++] = mode[j];
    for (let j = 0; j < members.length; j++) {
      entries[this.end++] = members[j];
      entries[this.end++] = mode[this.coefficientOffset + j];
    }
  }

  private matchesEntry(start: number, members: readonly number[]): boolean {
    const { entries } = this;
    if (entries[start] !== members.length) return false;
    for (let j = 0; j < members.length; j++) {
      if (!members.includes(entries[start + this.headerLength + 2 * j])) return false;
    }
    return true;
  }

  /** The initial slot, from the sum of the members' hashes so that their order does not matter. */
  private getFirstSlot(members: readonly number[]): number {
    let hash = 0;
    for (let j = 0; j < members.length; j++) {
      let word = Math.imul(members[j] + 1, 0x9e3779b1);
      word = Math.imul(word ^ (word >>> 15), 0x85ebca6b);
      hash = (hash + (word ^ (word >>> 13))) | 0;
    }
    return hash & (this.slots.length - 1);
  }

  private getNextSlot(slot: number): number {
    return (slot + 1) & (this.slots.length - 1);
  }
}
