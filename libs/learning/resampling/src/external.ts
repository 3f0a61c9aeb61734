import type { Dataset, Resampling } from "@metafactor/learning";

/** One split: all the datasets train the model, and `testDatasets` test it. */
export function createExternalValidation(testDatasets: Dataset[]): Resampling {
  const test = testDatasets.map((dataset) => ({ dataset }));
  return {
    name: "external",
    createSplits: (_, datasets) => Promise.resolve([{ training: datasets, test }]),
  };
}
