/** The candidates that would load on one factor, in row order. */
export interface CandidateGenes {
  rows: number[];
  merits: number[];
}

/** The `count` highest-scoring rows that are not in `selected`, in stable descending order. */
export function selectTopCandidates(
  { rows, merits }: CandidateGenes,
  count: number,
  selected?: Set<number>,
): number[] {
  const best: number[] = [];
  const truncateBest = () => best.sort((a, b) => merits[b] - merits[a]).splice(count);
  // Partial selection: `count` is small, and most of the thousands of rows are below `threshold`.
  for (let index = 0, threshold = -Infinity; index < rows.length; index++) {
    if (merits[index] <= threshold || selected?.has(rows[index])) continue;
    best.push(index);
    if (best.length < 2 * count) continue;
    truncateBest();
    threshold = merits[best[count - 1]];
  }
  truncateBest();
  return best.map((index) => rows[index]);
}

/**
 * Selects up to `maxCount` candidates that are not in `selected`, and adds them to it. Each goes to
 * the factor with the fewest genes so far, so that a large module cannot fill the model.
 */
export function allocateGenes(
  candidatesByFactor: CandidateGenes[],
  geneCounts: number[],
  selected: Set<number>,
  maxCount: number,
): number[] {
  const queues = candidatesByFactor.map((candidates, factor) => ({
    rows: selectTopCandidates(candidates, maxCount, selected),
    next: 0,
    geneCount: geneCounts[factor],
  }));
  const chosen: number[] = [];
  while (chosen.length < maxCount) {
    for (const queue of queues) while (selected.has(queue.rows[queue.next])) queue.next++;
    const nonEmptyQueues = queues.filter((queue) => queue.next < queue.rows.length);
    if (nonEmptyQueues.length === 0) break;
    const smallest = nonEmptyQueues.reduce((best, queue) =>
      queue.geneCount < best.geneCount ? queue : best,
    );
    smallest.geneCount++;
    chosen.push(smallest.rows[smallest.next]);
    selected.add(smallest.rows[smallest.next]);
  }
  return chosen;
}
