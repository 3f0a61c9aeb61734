import {
  type Dataset,
  omitFold,
  type Resampling,
  type Split,
  type TrainingSet,
} from "@metafactor/learning";
import { createRange } from "@metafactor/matrix";
import { type RandomStream, deriveSubstream } from "@metafactor/mcmc";
import { defineTask, type TaskRunner } from "@metafactor/task";
import { assignFolds } from "./assign-folds";

interface FoldInput {
  studies: Omit<TrainingSet, "features">[];
  foldCount: number;
  stream: RandomStream;
}

/** For each study and fold: the test sample ids, and the outcomes of the other patients. */
export const splitFoldsTask = defineTask({
  kind: "resampling.folds",
  service: "survival",
  async run({ studies, foldCount, stream }: FoldInput, { load, save }) {
    const outcomes = await Promise.all(studies.map(({ outcomes }) => load(outcomes)));
    const patients = {
      events: outcomes.flatMap(({ events }) => [...events]),
      studies: outcomes.flatMap(({ samples }, study) => samples.map(() => study)),
    };
    const allFolds = assignFolds(patients, foldCount, stream);
    const results = outcomes.map(({ samples }, study) => {
      const folds = allFolds.filter((_, patient) => patients.studies[patient] === study);
      const tumorGroups = studies[study].repeats ?? [];
      const tumorIds = new Map(tumorGroups.flatMap((ids) => ids.map((id) => [id, ids])));
      return createRange(foldCount).map(async (fold) => {
        // All tumours of one patient are scored by the model that saw none of them.
        const testIds = samples
          .filter((_, patient) => folds[patient] === fold)
          .flatMap((id) => tumorIds.get(id) ?? id);
        return {
          samples: await save(testIds),
          outcomes: await save(omitFold(outcomes[study], folds, fold)),
        };
      });
    });
    return Promise.all(results.map((folds) => Promise.all(folds)));
  },
});

/** Every split keeps the expression of all samples, and removes only its test patients' outcomes. */
export function createKFoldResampling(
  foldCount: number,
  seed: number,
  repeatCount = 1,
): Resampling {
  const firstStream = deriveSubstream(seed, "folds");
  async function createRepeat(
    run: TaskRunner,
    datasets: Dataset[],
    repeat: number,
  ): Promise<Split[]> {
    const stream = repeat === 0 ? firstStream : deriveSubstream(firstStream, "repeat", repeat);
    const studies = datasets.map(({ outcomes, repeats }) => ({ outcomes, repeats }));
    const folds = await run(splitFoldsTask, { studies, foldCount, stream });
    return createRange(foldCount).map((fold) => ({
      repeat,
      stream: deriveSubstream(stream, fold),
      training: datasets.map(({ features, repeats }, study) => ({
        features,
        repeats,
        outcomes: folds[study][fold].outcomes,
      })),
      test: datasets.map((dataset, study) => ({ dataset, samples: folds[study][fold].samples })),
    }));
  }
  return {
    name: "cross-validation",
    async createSplits(run, datasets) {
      const repeats = createRange(repeatCount).map((repeat) => createRepeat(run, datasets, repeat));
      return (await Promise.all(repeats)).flat();
    },
  };
}
