// The evolutionary factor search (Merl et al., section 3.3 and appendix).
import { createInputError } from "@metafactor/errors";
import { withArena } from "@metafactor/kernels";
import { type Matrix, createMatrixFromRows } from "@metafactor/matrix";
import type { RandomGenerator } from "@metafactor/mcmc";
import { type CandidateVariables, getMaxFactorCount } from "../candidates";
import { GrowingModel, type SearchPlan } from "./growing-model";
import { FactorProposer } from "./propose";

export interface SearchResult {
  /** Factors × samples. The anchors' factors come first. */
  scores: Matrix;
}

/** Warm-up sweeps and averaged sweeps, for each round's fit and for the final fit. */
const ROUND_FIT_SWEEPS = [30, 40] as const;
export const FINAL_FIT_SWEEPS = [200, 200] as const;
const ROUNDS_PER_SCAN = 8;
const MAX_ROTATION_PASSES = 4;

export function runEvolutionarySearch(
  candidates: CandidateVariables,
  plan: SearchPlan,
  random: RandomGenerator,
): SearchResult {
  const { anchors } = candidates;
  const maxFactorCount = Math.min(
    plan.maxFactors,
    plan.maxVariables,
    getMaxFactorCount(candidates),
  );
  if (anchors > maxFactorCount) {
    throw createInputError({
      message: `There are ${anchors} anchors, but the samples and the limits on the model's size allow at most ${maxFactorCount}.`,
      remedy: "Change the anchors, or raise maxFactors and maxVariables.",
    });
  }
  return withArena((arena) => {
    const model = new GrowingModel(arena, candidates, plan, random);
    const proposer = new FactorProposer(model);
    for (let anchor = 0; anchor < anchors; anchor++) model.addFactor(candidates.getRow(anchor));

    // Until the anchors' factors have enough genes, their residual signal would be taken for new
    // factors.
    const minVariableCount = anchors * (1 + 2 * plan.minGenes);
    for (let grew = true, roundsSinceScan = Infinity; grew; roundsSinceScan++) {
      const addedCount = model.addGenes(plan.genesPerRound);
      grew = addedCount > 0;
      if (addedCount === 0 || model.variables.length > minVariableCount) {
        if (addedCount === 0 || roundsSinceScan >= ROUNDS_PER_SCAN) {
          proposer.scanNeighborhoods();
          roundsSinceScan = 0;
        }
        grew = proposer.proposeFromQueuedModules() || grew;
      }
      model.fit(...ROUND_FIT_SWEEPS);
      model.pruneFactors();
      if (
        (addedCount === 0 || model.variables.length > minVariableCount) &&
        proposer.proposeFromModelGenes()
      ) {
        grew = true;
        model.fit(...ROUND_FIT_SWEEPS);
        model.pruneFactors();
      }
      if (!grew) {
        proposer.scanAllGenes();
        roundsSinceScan = 0;
        grew = proposer.proposeFromQueuedModules();
        if (grew) model.fit(...ROUND_FIT_SWEEPS);
      }
    }
    for (let pass = 0; pass < MAX_ROTATION_PASSES && model.rotateMixedFactors(); pass++)
      model.fit(...ROUND_FIT_SWEEPS);
    do model.fit(...FINAL_FIT_SWEEPS);
    while (model.pruneFactors());

    const rows = model.factors.map((factor) => factor.scores);
    const names = rows.map((_, factor) => `F${factor + 1}`);
    return { scores: createMatrixFromRows(names, candidates.sampleIds, rows) };
  });
}
