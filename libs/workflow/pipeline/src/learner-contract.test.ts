// What every registered learner must satisfy. A new one is tested here without a change to this file.
import { computeConcordance, alignOutcomes } from "@metafactor/evaluation";
import { allLearners, factorModelLearner, geneScoreLearner } from "@metafactor/learners";
import { createMethod, crossFit, predictSplits } from "@metafactor/learning";
import {
  computeCorrelation,
  createMatrixFromRows,
  createRange,
  selectColumns,
  selectRows,
} from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { applyModel, decodeModel } from "@metafactor/model";
import {
  createExternalValidation,
  createKFoldResampling,
  leaveOneStudyOutResampling,
} from "@metafactor/resampling";
import { survivalSettings } from "@metafactor/survival";
import { describe, expect, it } from "vitest";
import { checkStudies } from "./check-studies";
import { modelFileTask } from "./outputs/model-file";
import { toFactorSpace } from "./stages/factor-benchmark";
import { findPooledFactors } from "./stages/pooled-factors";
import { toDataset } from "./stages/validation";
import {
  addCovariates,
  testContext,
  runCachedTask,
  submitTestAnalysis,
} from "./test/meta-analysis";

const { load, save } = testContext;
const { analysis, modules } = await submitTestAnalysis(addCovariates);
const { studies } = await checkStudies(runCachedTask, analysis);
const datasets = studies.map(toDataset);
const [trainingSets, testSet] = [datasets.slice(0, 2), datasets[2]];
const space = toFactorSpace(
  await findPooledFactors(runCachedTask, studies.slice(0, 2), undefined, analysis),
);

const testExpression = await load(testSet.features.expression);
const listGenes = modules[0].genes
  .filter((gene) => testExpression.rowIds.includes(gene))
  .slice(0, 1);
const paramsByLearner = new Map([
  [factorModelLearner, survivalSettings.parse({ iterations: 100 })],
  [geneScoreLearner, { weights: await save(createMatrixFromRows(["list"], listGenes, [[1]])) }],
]);

function createContext(pool) {
  return {
    run: runCachedTask,
    seed: 1,
    pool: pool.map(({ features }) => features),
    getFactorSpace: async () => space,
  };
}

/** Each test study's risk score by sample id. */
async function predict(method, resampling, training, pool = training) {
  const splits = await resampling.createSplits(runCachedTask, training);
  const results = await predictSplits(createContext(pool), method, splits);
  return Promise.all(
    results.map(async ({ prediction }) => {
      const { samples, risk } = await load(prediction);
      return new Map(samples.map((sample, index) => [sample, risk[index]]));
    }),
  );
}

/** Reverses the follow-up times of `sampleIds`. Fold assignment depends on the status alone. */
async function reverseTimes(dataset, sampleIds) {
  const changeTimes = async (ref) => {
    const { samples, years, ...rest } = await load(ref);
    const isChanged = (index) => !sampleIds || sampleIds.includes(samples[index]);
    return save({
      ...rest,
      samples,
      years: years.map((time, index) => (isChanged(index) ? 10 / (1 + time) : time)),
    });
  };
  return {
    ...dataset,
    outcomes: await changeTimes(dataset.outcomes),
    clinical: await changeTimes(dataset.clinical),
  };
}

async function permuteStudy(dataset) {
  const random = new RandomGenerator(dataset.features.study);
  const expression = await load(dataset.features.expression);
  const permuted = selectColumns(
    selectRows(expression, random.shuffle(createRange(expression.rowIds.length))),
    random.shuffle(createRange(expression.columnIds.length)),
  );
  const { years, events } = alignOutcomes(permuted.columnIds, await load(dataset.outcomes));
  return {
    ...dataset,
    features: { ...dataset.features, expression: await save(permuted) },
    outcomes: await save({ samples: permuted.columnIds, years, events: Uint8Array.from(events) }),
  };
}

const renameStudy = (dataset) => ({
  ...dataset,
  features: { ...dataset.features, study: `${dataset.features.study} copy` },
});

describe.each(allLearners)("the learner $name", (learner) => {
  const method = createMethod(
    learner,
    paramsByLearner.get(learner) ?? learner.paramsSchema?.parse({}) ?? {},
  );
  const external = createExternalValidation([testSet]);

  /** The predictions of `poe` come from Markov chains, and agree only up to Monte Carlo error. */
  function expectSameScores(actual, expected) {
    const values = [...expected.keys()].map((sample) => actual.get(sample));
    if (learner.name === "poe")
      expect(computeCorrelation(values, [...expected.values()])).toBeGreaterThan(0.97);
    else expect(values).toEqual([...expected.values()].map((value) => expect.closeTo(value, 4)));
  }

  it("orders the patients of an external cohort", async () => {
    const [scores] = await predict(method, external, trainingSets);
    const { value } = computeConcordance(
      [...scores.values()],
      alignOutcomes([...scores.keys()], await load(testSet.outcomes)),
    );
    // A comparator has no fitted direction.
    expect(learner === geneScoreLearner ? Math.max(value, 1 - value) : value).toBeGreaterThan(0.6);
  });

  it("has cross-fitted scores that order the patients of each training study", async () => {
    const [context, training] = [createContext(trainingSets), trainingSets.toReversed()];
    const scores = await load(
      await crossFit(context, method, training, await method.fit(context, training)),
    );
    for (const [study, { outcomes }] of training.entries()) {
      const known = await load(outcomes);
      expect(scores[study]).toHaveLength(known.samples.length);
      // The second study has only the nodal status, whose estimated effect in these patients is about 0.
      if (learner.name === "clinical" && training[study] === trainingSets[1]) continue;
      const { value } = computeConcordance(scores[study], known);
      expect(learner === geneScoreLearner ? Math.max(value, 1 - value) : value).toBeGreaterThan(
        0.55,
      );
    }
  });

  it("ignores the outcomes of an external or a held-out study", async () => {
    const changed = await reverseTimes(testSet);
    expect(await predict(method, createExternalValidation([changed]), trainingSets)).toEqual(
      await predict(method, external, trainingSets),
    );
    const expected = await predict(method, leaveOneStudyOutResampling, datasets);
    const actual = await predict(method, leaveOneStudyOutResampling, [...trainingSets, changed]);
    expect(actual[2]).toEqual(expected[2]);
    // The changed outcomes do reach the models that are fitted to them.
    if (learner !== geneScoreLearner) expect(actual[0]).not.toEqual(expected[0]);
  });

  it("ignores the outcomes of a test fold", async () => {
    const kFold = createKFoldResampling(2, 1);
    const [{ test }] = await kFold.createSplits(runCachedTask, trainingSets);
    const testIds = await load(test[0].samples);
    const changed = [await reverseTimes(trainingSets[0], testIds), trainingSets[1]];
    const [[actual], [expected]] = [
      await predict(method, kFold, changed),
      await predict(method, kFold, trainingSets),
    ];
    expect(testIds.length).toBeGreaterThan(20);
    expect(testIds.map((id) => actual.get(id))).toEqual(testIds.map((id) => expected.get(id)));
    expect([...expected.values()].every(Number.isFinite)).toBe(true);
  });

  it("does not depend on the order of genes or samples", async () => {
    // Under a new name, a study is projected onto the factors instead of using its fitted scores.
    const renamed = trainingSets.map(renameStudy);
    const [expected] = await predict(method, external, renamed);
    const permutedTest = createExternalValidation([await permuteStudy(testSet)]);
    const [actual] = await predict(
      method,
      permutedTest,
      await Promise.all(renamed.map(permuteStudy)),
    );
    expectSameScores(actual, expected);
  });

  it("gives the same scores after it is saved", async () => {
    const { model, weights } = await method.fit(createContext(trainingSets), trainingSets);
    const input = {
      joinBy: "symbol",
      method: learner.name,
      learner: learner.name,
      model,
      weights,
      studies,
    };
    const saved = decodeModel({
      name: "model.mfm",
      bytes: await load(await runCachedTask(modelFileTask, input)),
    });
    const { scores, risk } = await applyModel(
      saved,
      testExpression,
      await load(testSet.features.covariates),
    );
    expect(saved.method).toBe(learner.name);
    const [expected] = await predict(method, external, trainingSets);
    expectSameScores(
      new Map(scores.columnIds.map((sample, index) => [sample, risk[index]])),
      expected,
    );
  });
});
