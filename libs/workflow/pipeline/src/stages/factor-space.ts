import type { FactorFit } from "@metafactor/factor";
import type { FactorSpace } from "@metafactor/learning";
import { type Matrix, splitByStudy, stackRows, standardizeRows } from "@metafactor/matrix";
import type { FactorCohort } from "@metafactor/study";
import { defineTask, type Ref, type TaskRunner } from "@metafactor/task";

export const splitScoresTask = defineTask({
  kind: "pipeline.fitted-scores",
  service: "projection",
  async run(
    input: { fit: Ref<FactorFit>; signatures?: Ref<Matrix>; isPooled: boolean },
    { load, save },
  ) {
    // Signatures are standardised over the whole cohort, as they are in a cohort that is projected.
    const signatures = input.signatures ? [standardizeRows(await load(input.signatures))] : [];
    const scores = stackRows((await load(input.fit)).scores, ...signatures);
    return Promise.all(
      (input.isPooled ? splitByStudy(scores) : [scores]).map((part) => save(part)),
    );
  },
});

/** The factor and signature scores of each study of `cohort`. */
export async function getFittedScores(
  run: TaskRunner,
  { name, members }: FactorCohort,
  fit: Ref<FactorFit>,
  signatures?: Ref<Matrix>,
): Promise<FactorSpace["fittedScores"]> {
  const parts = await run(
    splitScoresTask,
    { fit, signatures, isPooled: members !== undefined },
    "projection",
  );
  return parts.map((scores, index) => ({ study: members?.[index].name ?? name, scores }));
}
