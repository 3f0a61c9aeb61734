// A sparse model loses much by each gene that a cohort lacks, so it selects among widely measured ones.
import type { FitContext } from "@metafactor/learning";
import type { Matrix } from "@metafactor/matrix";
import { defineTask, type Ref } from "@metafactor/task";

/** If all studies share fewer genes, those that the most studies measured are the candidates. */
const MIN_CANDIDATE_COUNT = 500;

export const findCandidatesTask = defineTask({
  kind: "learner.linear.candidates",
  service: "survival",
  async run(input: { studies: Ref<Matrix>[]; assayGenes?: Ref<Matrix> }, { load, save }) {
    if (input.assayGenes) return save((await load(input.assayGenes)).columnIds);
    const studyCounts = new Map<string, number>();
    for (const study of input.studies) {
      for (const gene of (await load(study)).rowIds)
        studyCounts.set(gene, (studyCounts.get(gene) ?? 0) + 1);
    }
    const minCount = Int32Array.from(studyCounts.values()).sort().at(-MIN_CANDIDATE_COUNT) ?? 0;
    return save([...studyCounts.keys()].filter((id) => studyCounts.get(id)! >= minCount).sort());
  },
});

/**
 * The columns of `assayGenes`, if given. Otherwise the result depends on which genes the pool's studies
 * measure, and on none of their values.
 */
export function findCandidateGenes({ run, pool }: FitContext, assayGenes?: Ref<Matrix>) {
  return run(findCandidatesTask, { studies: pool.map(({ expression }) => expression), assayGenes });
}
