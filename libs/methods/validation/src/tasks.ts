import { alignOutcomes } from "@metafactor/evaluation";
import type { Matrix } from "@metafactor/matrix";
import type { RandomStream } from "@metafactor/mcmc";
import { defineTask, type Ref } from "@metafactor/task";
import { screenForDuplicates } from "./duplicates/screen";
import { computePermutationRankings } from "./permutation-rankings";
import type { ClinicalData } from "./types";

export interface StudyRefs {
  expression: Ref<Matrix>;
  clinical: Ref<ClinicalData>;
}

/**
 * Screens two studies for duplicates. Given one, it screens within it and returns the pairs in
 * `within`.
 */
export const duplicateScreenTask = defineTask({
  service: "ingest",
  kind: "validation.screen",
  async run(studies: StudyRefs[], { load, save }) {
    const [a, b = a] = await Promise.all(
      studies.map(async ({ expression, clinical }) => {
        const { samples, ids, facts, years, events } = await load(clinical);
        const followUp = years.map((time, i) => (events[i] === 1 ? -time : time));
        return { expression: await load(expression), samples, ids, facts, followUp };
      }),
    );
    const screen = screenForDuplicates(a, b);
    const within = a === b ? screen.matches.map(({ samples }) => samples) : [];
    return { screen: await save(screen), within };
  },
});

export const permutationTask = defineTask({
  service: "survival",
  kind: "validation.shuffled-rankings",
  async run({ studies, stream }: { studies: StudyRefs[]; stream: RandomStream }, { load, save }) {
    const cohorts = studies.map(async ({ expression, clinical }) => {
      const values = await load(expression);
      return { values, ...alignOutcomes(values.columnIds, await load(clinical)) };
    });
    return save(computePermutationRankings(await Promise.all(cohorts), stream));
  },
});
