import { findCommonGenes } from "@metafactor/classifier";
import {
  createEnrichmentTest,
  type GeneSet,
  type PermutationRankings,
} from "@metafactor/evaluation";
import { findLearner } from "@metafactor/learners";
import { getColumn, type Matrix } from "@metafactor/matrix";
import { deriveSubstream } from "@metafactor/mcmc";
import { SIGNATURE_THRESHOLD } from "@metafactor/regression";
import type { EnrichedList } from "@metafactor/report";
import { getByName, type PreparedStudies } from "@metafactor/study";
import { defineTask, type Ref, type TaskRunner } from "@metafactor/task";
import { permutationTask } from "@metafactor/validation";
import { loadAnalysisResults } from "../outputs/load-results";
import { loadPooledProbes, loadProbeLookup, type ProbeLookup } from "../outputs/probe-lookup";
import type { AnalysisResults } from "../types";

/** A dense model is represented by the genes with the largest weights. */
const MAX_MODEL_GENE_COUNT = 1000;

/** Only gene sets with a lower P value are reported. */
const MAX_P_VALUE = 0.05;

interface EnrichmentInput {
  findings: AnalysisResults;
  collection: string;
  sets: Ref<GeneSet[]>;
  /** Rankings of the join keys under permuted outcomes, if there is a meta-signature. */
  shuffled?: Ref<PermutationRankings>;
}

/** Tests every gene list of an analysis against one collection. */
export const enrichmentTask = defineTask({
  kind: "pipeline.enrichment",
  service: "survival",
  async run({ findings, collection, sets, shuffled }: EnrichmentInput, { load, save }) {
    const known = await load(sets);
    const loaded = await loadAnalysisResults(findings, load);
    const results: EnrichedList[] = [];
    /** Tests `lists` against the universe `analysed`. Both have join keys, which `probes` maps to symbols. */
    function testLists(
      kind: EnrichedList["kind"],
      probes: ProbeLookup,
      analysed: string[],
      lists: { name: string; keys: string[] }[],
      permutations?: PermutationRankings,
    ) {
      const getSymbols = (keys: string[]) => keys.flatMap((key) => probes.get(key)?.symbol ?? []);
      const test = createEnrichmentTest(known, getSymbols(analysed), permutations);
      for (const { name, keys } of lists) {
        const { sets, ...sizes } = test(getSymbols(keys));
        const kept = sets.filter(({ pValue }) => pValue < MAX_P_VALUE);
        results.push({ kind, name, collection, ...sizes, tested: sets.length, sets: kept });
      }
    }

    if (loaded.meta) {
      const { probes, byStudy } = await loadPooledProbes(findings, load);
      const { genes: keys, rankings } = await load(shuffled!);
      const genes = keys.map((key) => probes.get(key!)?.symbol ?? null);
      for (const [universe, analysed] of Object.entries({
        "common genes": findCommonGenes(byStudy.map((lookup) => [...lookup.keys()])),
        "all genes": loaded.meta.geneStatistics.genes,
      })) {
        const lists = loaded.models
          .filter(({ learner }) => findLearner(learner)!.selectsFrom === universe)
          .map(({ method, weights }) => ({
            name: method,
            keys: weights.columnIds.slice(0, MAX_MODEL_GENE_COUNT),
          }));
        testLists("meta-signature", probes, analysed, lists, { genes, rankings });
      }
    }
    for (const { study, terms, fit } of loaded.experiments) {
      const probes = await loadProbeLookup(getByName(loaded.studies, study), load);
      const lists = selectMembers(terms, fit.probability, SIGNATURE_THRESHOLD);
      testLists("signature", probes, [...probes.keys()], lists);
    }
    if (loaded.factors) {
      const { cohort, fit, threshold } = loaded.factors;
      const probes = await loadProbeLookup(cohort, load);
      const lists = selectMembers(fit.scores.rowIds, fit.probability, threshold);
      testLists("factor", probes, [...probes.keys()], lists);
    }
    return save(results);
  },
});

/** For each of `names`, the rows whose `probability` in its column exceeds `threshold`. */
function selectMembers(names: string[], probability: Matrix, threshold: number) {
  return names.map((name, column) => {
    const probabilities = getColumn(probability, column);
    return { name, keys: probability.rowIds.filter((_, row) => probabilities[row] > threshold) };
  });
}

/** A meta-signature selects genes even without a signal, so its enrichment is calibrated on permuted outcomes. */
export function permuteOutcomes(
  run: TaskRunner,
  { pool, studies: prepared, collections }: PreparedStudies,
  seed: number,
): Promise<Ref<PermutationRankings>> | undefined {
  if (!pool || collections.length === 0) return undefined;
  const studies = pool.studies.map(({ name, expression }) => ({
    expression,
    clinical: getByName(prepared, name).clinical!,
  }));
  return run(permutationTask, { studies, stream: deriveSubstream(seed, "shuffles") }, "enrichment");
}
