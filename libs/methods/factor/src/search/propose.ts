import { computeDotProduct, computeMean, createRange } from "@metafactor/matrix";
import { getMaxFactorCount } from "../candidates";
import { selectTopCandidates } from "./candidate-genes";
import type { GrowingModel } from "./growing-model";
import { findModules, computeLeadingDirection, computeResiduals } from "./modules";

/**
 * The maximum number of genes in a correlation scan; half as many per anchor if there are several.
 */
const MAX_SCANNED_GENES = 3000;
/**
 * The minimum residual correlation for a module near an anchor whose genes are not in the model.
 */
const MIN_MODULE_CORRELATION = 0.5;
/** The maximum number of genes from which a factor's initial scores are computed. */
const MAX_CORE_GENES = 20;
/** A queued module is proposed only if it retains this fraction of its `tightness`. */
const MIN_RETAINED_FRACTION = 0.8;
const MODULES_PER_ROUND = 3;

/**
 * Proposes new factors. Each gene may lead only one proposal, so a rejected proposal is not
 * repeated.
 */
export class FactorProposer {
  private readonly proposedGenes = new Set<number>();
  /** Modules found outside the model and not yet proposed, as row indices of the candidates. */
  private pendingModules: { members: number[]; requiredTightness: number }[] = [];

  constructor(private readonly model: GrowingModel) {}

  /** Adds a factor for any residual correlation among the model's genes. Returns whether it did. */
  proposeFromModelGenes(): boolean {
    const { model } = this;
    const genes = model.variables.slice(model.source.anchors);
    if (this.hasMaxFactors || genes.length < model.plan.minGenes) return false;
    const terms = this.getTerms();
    return model.candidates.arena.withScope(() => {
      const residuals = computeResiduals(model.candidates, genes, terms);
      for (const { members } of findModules(
        residuals,
        model.plan.minGenes,
        terms.length,
        model.random,
      )) {
        if (this.markProposed(members.map((member) => genes[member]))) {
          this.addModuleFactor(members.slice(0, MAX_CORE_GENES).map((member) => genes[member]));
          return true;
        }
      }
      const direction = computeLeadingDirection(
        residuals,
        terms.length,
        model.random.drawInteger(genes.length),
      );
      if (
        !direction.aboveNoise ||
        !this.markProposed(direction.members.map((member) => genes[member]))
      )
        return false;
      model.addFactor(direction.scores);
      return true;
    });
  }

  /**
   * Scans for highly correlated modules among the genes associated, however weakly, with each
   * anchor's factor. Selection by loading alone misses small modules, since the anchor explains
   * little of their variance.
   */
  scanNeighborhoods(): void {
    const { anchors } = this.model.source;
    if (anchors === 0) return this.scanAllGenes();
    if (!this.hasCapacity) return;
    const size = MAX_SCANNED_GENES / Math.min(anchors, 2);
    const anchorCandidates = this.model.screenCandidates(0).slice(0, anchors);
    const pools = anchorCandidates.map((candidates) =>
      selectTopCandidates(candidates, size).filter((row) => row >= anchors),
    );
    this.scanGenePools(pools, MIN_MODULE_CORRELATION);
  }

  /** Scans a random sample of all genes for modules, to use the model's remaining capacity. */
  scanAllGenes(): void {
    if (!this.hasCapacity) return;
    const { candidates, source, random } = this.model;
    const genes = random.shuffle(createRange(candidates.rows).slice(source.anchors));
    this.scanGenePools([genes.slice(0, MAX_SCANNED_GENES)], 0);
  }

  /**
   * Adds up to `MODULES_PER_ROUND` queued modules that newer factors do not explain, with their
   * central genes.
   */
  proposeFromQueuedModules(): boolean {
    const { model } = this;
    const { minGenes } = model.plan;
    let addedCount = 0;
    while (addedCount < MODULES_PER_ROUND && this.hasCapacity && this.pendingModules.length > 0) {
      const { members, requiredTightness } = this.pendingModules.shift()!;
      if (
        this.computeTightness(members.slice(0, minGenes)) >= requiredTightness &&
        this.markProposed(members)
      ) {
        this.addModuleFactor(
          members,
          members.slice(0, Math.min(2 * minGenes, model.remainingCapacity)),
        );
        addedCount++;
      }
    }
    return addedCount > 0;
  }

  private scanGenePools(pools: number[][], minTightness: number): void {
    const { candidates, plan, random } = this.model;
    const terms = this.getTerms();
    const modules = pools.flatMap((genes) =>
      candidates.arena
        .withScope(() =>
          findModules(
            computeResiduals(candidates, genes, terms),
            plan.minGenes,
            terms.length,
            random,
          ),
        )
        .filter(({ tightness }) => tightness >= minTightness)
        .map((module) => ({ ...module, members: module.members.map((index) => genes[index]) })),
    );
    const covered = new Set<number>();
    this.pendingModules = [];
    for (const module of modules.sort((a, b) => b.strength - a.strength)) {
      if (covered.has(module.members[0])) continue;
      for (const member of module.members) covered.add(member);
      this.pendingModules.push({
        members: module.members.slice(0, MAX_CORE_GENES),
        requiredTightness: Math.max(
          minTightness,
          Math.min(MIN_MODULE_CORRELATION, MIN_RETAINED_FRACTION * module.tightness),
        ),
      });
    }
  }

  private get hasCapacity(): boolean {
    return !this.hasMaxFactors && this.model.remainingCapacity >= this.model.plan.minGenes;
  }

  private get hasMaxFactors(): boolean {
    const { factors, plan, source } = this.model;
    return factors.length >= Math.min(plan.maxFactors, getMaxFactorCount(source));
  }

  /**
   * Uses score draws: their residuals are noise under the model, while those from posterior means
   * are negatively correlated.
   */
  private getTerms(): ArrayLike<number>[] {
    return [...this.model.controls, ...this.model.factors.map((factor) => factor.draw)];
  }

  private markProposed(genes: number[]): boolean {
    if (this.proposedGenes.has(genes[0])) return false;
    for (const gene of genes.slice(0, this.model.plan.minGenes)) this.proposedGenes.add(gene);
    return true;
  }

  private computeTightness(genes: number[]): number {
    const { candidates } = this.model;
    return candidates.arena.withScope(() => {
      const residuals = computeResiduals(candidates, genes, this.getTerms());
      const otherRows = createRange(genes.length).slice(1);
      return computeMean(
        otherRows.map((other) =>
          Math.abs(computeDotProduct(residuals.getRow(0), residuals.getRow(other))),
        ),
      );
    });
  }

  private addModuleFactor(core: number[], addedGenes: number[] = []): void {
    const { candidates } = this.model;
    const terms = this.getTerms();
    const { scores } = candidates.arena.withScope(() =>
      computeLeadingDirection(computeResiduals(candidates, core, terms), terms.length, 0),
    );
    this.model.addFactor(scores, addedGenes);
  }
}
