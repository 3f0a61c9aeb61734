import type { RandomStream } from "@metafactor/mcmc";
import type { Ref, TaskRunner } from "@metafactor/task";
import type { Dataset, TrainingSet } from "./dataset";

export type ResamplingName = "external" | "cross-validation" | "held-out";

export interface Split {
  training: TrainingSet[];
  /** `samples` limits a study to some of its samples. */
  test: { dataset: Dataset; samples?: Ref<string[]> }[];
  stream?: RandomStream;
  /** The index of the repeat, in repeated cross-validation. */
  repeat?: number;
}

export interface Resampling {
  name: ResamplingName;
  /** No sample may be in the test sets of two splits of one repeat. */
  createSplits(run: TaskRunner, datasets: Dataset[]): Promise<Split[]>;
}
