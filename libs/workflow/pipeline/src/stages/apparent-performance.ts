import {
  alignOutcomes,
  evaluateBinaryRisk,
  evaluateRisk,
  getOutcomeType,
} from "@metafactor/evaluation";
import { getRow, type Matrix } from "@metafactor/matrix";
import type { Projection } from "@metafactor/projection";
import { getByName, type PreparedStudy, type StudyOutcomes } from "@metafactor/study";
import { defineTask, type Ref, type TaskRunner } from "@metafactor/task";
import type { FactorAnalysisResults } from "../types";

export const evaluateScoresTask = defineTask({
  kind: "pipeline.evaluate-scores",
  service: "survival",
  async run(
    input: { study: string; scores: Ref<Matrix | Projection>; outcomes: Ref<StudyOutcomes> },
    { load, save },
  ) {
    const loaded = await load(input.scores);
    const scores = "scores" in loaded ? loaded.scores : loaded;
    const known = await load(input.outcomes);
    const outcomes = alignOutcomes(scores.columnIds, known);
    const evaluate = (row: number) =>
      getOutcomeType(known) === "survival"
        ? evaluateRisk(getRow(scores, row), outcomes)
        : evaluateBinaryRisk(getRow(scores, row), outcomes.events, known);
    return save(
      scores.rowIds.map((name, row) => ({ study: input.study, name, evaluation: evaluate(row) })),
    );
  },
});

/** Evaluates each factor and signature score outside any resampling, in every scored study that has outcomes. */
export function evaluateApparentPerformance(
  run: TaskRunner,
  { signatureScores, factors, backProjections }: FactorAnalysisResults,
  studies: PreparedStudy[],
) {
  const results = [
    ...signatureScores,
    ...(factors?.fittedScores ?? []),
    ...backProjections.map(({ study, projection }) => ({ study, scores: projection })),
  ].flatMap(({ study, scores }) => {
    const { outcomes } = getByName(studies, study);
    return outcomes ? run(evaluateScoresTask, { study, scores, outcomes }, "validation") : [];
  });
  return Promise.all(results);
}
