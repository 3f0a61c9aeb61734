interface Group {
  admitted: Set<() => void>;
  waiting: Set<() => void>;
  /** The times at which its most recently admitted entries were released. */
  releaseTimes: number[];
}

const MAX_LIMIT = 32;
const THROUGHPUT_WINDOW_MS = 200;

/**
 * Limits the number of admitted entries in each group, and admits them in order. With one group per
 * run, a FIFO queue serves the runs round-robin, whatever their task counts. A group's limit rises
 * to its throughput per 100 ms, so that many workers do not wait for each other's round trips.
 */
export class FairScheduler {
  private readonly groups = new Map<string, Group>();

  constructor(
    private readonly minLimit: number,
    private readonly clock = () => performance.now(),
  ) {}

  /**
   * Calls `admit` asynchronously once group `name` has a free slot. Returns the release function.
   */
  enqueue(name: string, admit: () => void): () => void {
    const group = this.groups.getOrInsertComputed(name, () => ({
      admitted: new Set(),
      waiting: new Set(),
      releaseTimes: [],
    }));
    group.waiting.add(admit);

    const admitWaiting = () => {
      const limit = this.computeLimit(group);
      for (const next of group.waiting) {
        if (group.admitted.size >= limit) return;
        group.waiting.delete(next);
        group.admitted.add(next);
        next();
      }
    };
    // Deferred, so that a run that releases all its tasks at once does not first admit each of
    // them.
    queueMicrotask(admitWaiting);
    return () => {
      if (group.admitted.delete(admit)) group.releaseTimes.push(this.clock());
      else if (!group.waiting.delete(admit)) return;
      if (group.waiting.size + group.admitted.size === 0) this.groups.delete(name);
      else queueMicrotask(admitWaiting);
    };
  }

  private computeLimit({ releaseTimes }: Group): number {
    const windowStart = this.clock() - THROUGHPUT_WINDOW_MS;
    while (releaseTimes.length > 2 * MAX_LIMIT || releaseTimes[0] < windowStart)
      releaseTimes.shift();
    return Math.max(this.minLimit, releaseTimes.length >> 1);
  }
}
