export interface ScoredModel {
  /** The candidate indices, ascending. */
  members: number[];
  logScore: number;
}

/** Retains the `limit` highest-scoring distinct models. */
export class BestModels {
  private models = new Map<string, ScoredModel>();
  private threshold = -Infinity;

  constructor(private readonly limit: number) {}

  addModel(members: readonly number[], logScore: number): void {
    if (logScore <= this.threshold) return;
    const sorted = members.toSorted((a, b) => a - b);
    this.models.set(sorted.join(), { members: sorted, logScore });
    if (this.models.size < 2 * this.limit) return;
    const kept = this.listModels();
    this.threshold = kept[kept.length - 1].logScore;
    this.models = new Map(kept.map((model) => [model.members.join(), model]));
  }

  /** The retained models, by descending score. */
  listModels(): ScoredModel[] {
    return [...this.models.values()].sort((a, b) => b.logScore - a.logScore).slice(0, this.limit);
  }
}
