// Transforms the studies of a pooled cohort to a common scale.
import type { Analysis } from "@metafactor/analysis";
import type { FactorFit } from "@metafactor/factor";
import { transformPoolStudy } from "@metafactor/learners";
import {
  centerVector,
  concatenateColumns,
  splitByStudy,
  type Matrix,
  selectRowsById,
  stackRows,
  standardizeVector,
} from "@metafactor/matrix";
import { poeSettings } from "@metafactor/poe";
import { refitLoadings } from "@metafactor/projection";
import type { FactorCohort } from "@metafactor/study";
import { defineTask, withStage, type Ref, type TaskRunner } from "@metafactor/task";

const standardizeStudies = defineTask({
  service: "projection",
  kind: "pipeline.standardize-studies",
  run: async ({ values }: { values: Ref<Matrix> }, { load, save }) =>
    save(concatenateColumns(splitByStudy(await load(values)), standardizeVector)),
});

const joinPoe = defineTask({
  service: "projection",
  kind: "pipeline.join-poe",
  run: async (studies: Ref<Matrix>[], { load, save }) =>
    save(concatenateColumns(await Promise.all(studies.map(load)), centerVector)),
});

/** Refits the loadings of a model on the poe scale to standard scores, the scale of projected samples. */
export const standardScoresTask = defineTask({
  service: "projection",
  kind: "pipeline.refit-loadings",
  async run(
    input: { fit: Ref<FactorFit>; genes: Ref<Matrix>; signatures?: Ref<Matrix>; anchors: string[] },
    { load, save },
  ) {
    const fit = await load(input.fit);
    const ids = fit.loadings.rowIds;
    const genes = selectRowsById(
      await load(input.genes),
      ids.filter((id) => !input.anchors.includes(id)),
    );
    const terms = input.signatures
      ? [selectRowsById(await load(input.signatures), input.anchors)]
      : [];
    return save(refitLoadings(fit, selectRowsById(stackRows(genes, ...terms), ids)));
  },
});

export const commonScaleTasks = [standardizeStudies, joinPoe, standardScoresTask];

/** Rows × the cohort's samples, standardised within each study if there are several. */
export async function standardizeWithinStudies(
  run: TaskRunner,
  { members }: FactorCohort,
  values: Ref<Matrix>,
) {
  return members ? run(standardizeStudies, { values }, "factor search") : values;
}

/** The input matrix of the factor search, with the convergence of any POE fits that produced it. */
export async function transformToCommonScale(
  run: TaskRunner,
  cohort: FactorCohort,
  analysis: Analysis,
) {
  const { factors, metaSignature, seed } = analysis;
  if (!cohort.members || factors?.scale !== "poe") {
    return { values: await standardizeWithinStudies(run, cohort, cohort.expression), poe: [] };
  }
  const settings = metaSignature?.poe ?? poeSettings.parse({});
  const pool = cohort.members.map(({ name, expression, normals }) => ({
    study: name,
    expression,
    normals,
  }));
  const context = { run: withStage(run, "poe"), seed, pool };
  const studies = await Promise.all(
    pool.map((features) => transformPoolStudy(context, features, "poe", settings)),
  );
  const parts = studies.map(({ values }) => values);
  return {
    values: await context.run(joinPoe, parts),
    poe: studies.map(({ poe }, i) => ({ name: pool[i].study, convergence: poe!.convergence })),
  };
}
