import type { KnownOutcomes } from "@metafactor/evaluation";
import { createIndexMap, type Matrix } from "@metafactor/matrix";
import { type AnyTask, defineTask, type Ref, type TaskContext } from "@metafactor/task";
import { trainClassifier } from "./classifier";
import { compareSignatures } from "./compare";
import { classifyPatientOutcomes } from "./patients";
import type { ClassifierSettings } from "./settings";
import type { ClinicalVariable } from "./strata";
import type { Classifier, TrainingCohort, PoolingScale } from "./types";

export interface CohortRefs {
  /** Genes × tumours. */
  values: Ref<Matrix>;
  outcomes: Ref<KnownOutcomes>;
  repeats?: string[][];
}

interface TrainingInput {
  cohorts: CohortRefs[];
  settings: ClassifierSettings;
}

function loadCohorts(
  { cohorts, settings }: TrainingInput,
  load: TaskContext["load"],
): Promise<TrainingCohort[]> {
  return Promise.all(
    cohorts.map(async (cohort) => {
      const [values, outcomes] = [await load(cohort.values), await load(cohort.outcomes)];
      const { goodOutcomeYears } = settings;
      return {
        ...classifyPatientOutcomes(values.columnIds, outcomes, goodOutcomeYears, cohort.repeats),
        values,
      };
    }),
  );
}

export const classifierTask = defineTask({
  kind: "classifier.train",
  service: "survival",
  run: async (input: TrainingInput, { load, save }) =>
    save(trainClassifier(await loadCohorts(input, load), input.settings)),
});

interface ComparisonInput extends TrainingInput {
  pooled: Record<PoolingScale, Ref<Classifier>>;
  own: (Ref<Classifier> | null)[];
  /** For each study, risk scores from models that did not see the patients' outcomes. */
  heldOut: Ref<{ samples: string[]; risk: Float64Array }>[];
  variables: Ref<ClinicalVariable[]>;
}

export const compareSignaturesTask = defineTask({
  kind: "classifier.compare",
  service: "survival",
  async run(input: ComparisonInput, { load, save }) {
    const { poe, standardized } = input.pooled;
    const cohorts = await loadCohorts(input, load);
    // Cross-validation scores only the tumours of patients with an outcome.
    const heldOut = (await Promise.all(input.heldOut.map(load))).map(({ samples, risk }, study) => {
      const indices = createIndexMap(samples);
      return Float64Array.from(
        cohorts[study].values.columnIds,
        (id) => risk[indices.get(id) ?? -1] ?? NaN,
      );
    });
    return save(
      compareSignatures({
        cohorts,
        pooled: { poe: await load(poe), standardized: await load(standardized) },
        own: await Promise.all(
          input.own.map(async (classifierRef) => classifierRef && load(classifierRef)),
        ),
        heldOut,
        variables: await load(input.variables),
      }),
    );
  },
});

export const classifierTasks: AnyTask[] = [classifierTask, compareSignaturesTask];
