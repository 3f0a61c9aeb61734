import type { SignatureDefinition } from "@metafactor/analysis";
import { selectTumors } from "@metafactor/learning";
import { concatenateColumns, type Matrix, stackRows } from "@metafactor/matrix";
import { deriveSubstream } from "@metafactor/mcmc";
import {
  fitRegression,
  computeSignatureScores,
  signatureWeightsTask,
} from "@metafactor/regression";
import type { FactorCohort, PreparedStudy } from "@metafactor/study";
import { defineTask, withStage, type Ref, type TaskRunner } from "@metafactor/task";
import type { ExperimentResult } from "../types";
import { standardizeWithinStudies } from "./common-scale";

const STAGE = "signatures";

const score = defineTask({
  kind: "pipeline.signature-scores",
  service: "projection",
  async run(input: { weights: Ref<Matrix>[]; expression: Ref<Matrix> }, { load, save }) {
    const expression = await load(input.expression);
    const genes = new Set(expression.rowIds);
    const scores = (await Promise.all(input.weights.map(load))).map((weights) => {
      const scores = computeSignatureScores(weights, expression);
      if (!weights.columnIds.some((gene) => genes.has(gene))) scores.values.fill(NaN);
      return scores;
    });
    return save(stackRows(...scores));
  },
});

/** A gene list has one score in a study, on all of its genes there, also if the study is pooled. */
const scorePooled = defineTask({
  kind: "pipeline.pooled-signature-scores",
  service: "projection",
  async run(
    input: { terms?: Ref<Matrix>; lists: { scores: Ref<Matrix>; normals?: string[] }[] },
    { load, save },
  ) {
    const lists = input.lists.map(async ({ scores, normals }) =>
      selectTumors(await load(scores), normals),
    );
    const terms = input.terms ? [await load(input.terms)] : [];
    return save(stackRows(...terms, concatenateColumns(await Promise.all(lists))));
  },
});

export const signatureTasks = [score, scorePooled];

export async function fitExperiment(
  run: TaskRunner,
  { name, expression, controls, design }: PreparedStudy,
  { settings }: SignatureDefinition,
  seed: number,
): Promise<ExperimentResult> {
  const { matrix, terms } = design!;
  const fitted = await fitRegression(
    withStage(run, STAGE),
    { expression, design: matrix, controls },
    settings,
    deriveSubstream(seed, "signatures", name),
  );
  const weights = await run(signatureWeightsTask, { fit: fitted.fit, terms }, STAGE);
  return { ...fitted, study: name, terms, weights };
}

/** The terms of experiments or gene lists × the study's samples. */
export function scoreSignatures(
  run: TaskRunner,
  experiments: Pick<ExperimentResult, "weights">[],
  { expression }: Pick<PreparedStudy, "expression">,
): Promise<Ref<Matrix>> {
  return run(score, { weights: experiments.map(({ weights }) => weights), expression }, STAGE);
}

export type SignatureSources = Record<"experiments" | "lists", Pick<ExperimentResult, "weights">[]>;

/** The terms and then the gene lists × the cohort's samples, if there are any. */
export async function scoreCohortSignatures(
  run: TaskRunner,
  { experiments, lists }: SignatureSources,
  cohort: FactorCohort,
): Promise<Ref<Matrix> | undefined> {
  if (experiments.length + lists.length === 0) return undefined;
  if (!cohort.members || lists.length === 0) {
    return standardizeWithinStudies(
      run,
      cohort,
      await scoreSignatures(run, [...experiments, ...lists], cohort),
    );
  }
  const [terms, ...members] = await Promise.all([
    experiments.length > 0 ? scoreSignatures(run, experiments, cohort) : undefined,
    ...cohort.members.map(async (member) => ({
      scores: await scoreSignatures(run, lists, member),
      normals: member.normals,
    })),
  ]);
  return standardizeWithinStudies(
    run,
    cohort,
    await run(scorePooled, { terms, lists: members }, STAGE),
  );
}
