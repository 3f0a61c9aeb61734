import type { RandomGenerator } from "@metafactor/mcmc";
import { designTerms } from "./design";
import type { Platform } from "./platform";
import { drawUniformBetween, drawLogNormal, drawSign } from "./variates";

/** The cell line's true responses to the treatments. */
export interface TreatmentResponses {
  /** For each term, every gene's change in log2 units. */
  effects: Float64Array[];
  /** The standard deviation of each of the experiment's probes between replicates. */
  noise: number[];
}

/** The fraction of a term's genes that a related term also affects. */
const SHARED_RESPONSE_FRACTION = 0.3;
const PROGNOSTIC_EFFECTS = [0.9, 0.6, -0.5];

/** As in the paper, a term affects about a third of the genes, on average 1.4-fold. */
export function drawResponses(platform: Platform, random: RandomGenerator): TreatmentResponses {
  const expressed = new Set(platform.experimentProbes.map((probe) => probe.gene));
  const effects: Float64Array[] = [];
  for (const { relatedTerm } of designTerms) {
    const fraction = relatedTerm
      ? drawUniformBetween(random, 0.2, 0.3)
      : drawUniformBetween(random, 0.3, 0.4);
    const effect = new Float64Array(platform.probeCounts.length);
    for (const gene of expressed) {
      const relatedEffect = relatedTerm
        ? relatedTerm.direction * effects[relatedTerm.term][gene]
        : 0;
      if (relatedEffect !== 0 && random.drawUniform() < SHARED_RESPONSE_FRACTION) {
        effect[gene] = relatedEffect * drawLogNormal(random, 0.8, 0.3);
      } else if (random.drawUniform() < fraction) {
        effect[gene] = drawSign(random) * drawLogNormal(random, 0.38, 0.6);
      }
    }
    if (effects.length === 0) {
      platform.prognosticGenes.forEach((gene, index) => (effect[gene] = PROGNOSTIC_EFFECTS[index]));
    }
    effects.push(effect);
  }
  return { effects, noise: platform.experimentProbes.map(() => drawLogNormal(random, 0.11, 0.25)) };
}
