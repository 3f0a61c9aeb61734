import { createRange } from "@metafactor/matrix";
import { createInlineRunner } from "@metafactor/task";
import { describe, expect, it } from "vitest";
import { crossFit } from "./cross-fit";
import { createMethod } from "./learner";

const { run, load, save } = createInlineRunner();
const getSampleIds = (study) => createRange(9).map((index) => `${study}${index}`);

/** Its risk score is a sample's index, plus 100 if the model was fitted to that sample's outcome. */
const memorizingLearner = {
  async fit(_, training) {
    const outcomes = await Promise.all(training.map((set) => load(set.outcomes)));
    return { model: outcomes.flatMap(({ samples }) => samples) };
  },
  predict(_, seenIds, { study }) {
    const samples = getSampleIds(study);
    const risk = Float64Array.from(samples, (id, index) => index + 100 * seenIds.includes(id));
    return save({ samples, risk });
  },
};

async function computeScores(studies, hasAbsoluteRisk, trained = {}) {
  const training = await Array.fromAsync(studies, async (study) => ({
    features: { study },
    outcomes: await save({
      samples: getSampleIds(study),
      years: Float64Array.from(createRange(9), (index) => 9 - index),
      events: Uint8Array.from(createRange(9), (index) => index % 2),
    }),
  }));
  const method = createMethod({ ...memorizingLearner, hasAbsoluteRisk }, {});
  const scores = await load(await crossFit({ run, seed: 1, pool: [] }, method, training, trained));
  return scores.map((values) => [...values]);
}

describe("crossFit", () => {
  it.each(["a", "ab", "abc", "abcdef"])(
    "scores no patient with their own outcome: %s",
    async (ids) => {
      const studies = ids.split("");
      expect(await computeScores(studies, true)).toEqual(studies.map(() => createRange(9)));
    },
  );

  it("standardises the scores of a refit within each study", async () => {
    const [scores] = await computeScores(["a", "b", "c"]);
    expect(scores).toEqual(createRange(9).map((i) => expect.closeTo((i - 4) / Math.sqrt(7.5), 9)));
  });

  it("prefers the learner's own cross-fitted scores", async () => {
    const trained = { crossFittedRisk: await save([Float64Array.of(10, NaN, 20, 30)]) };
    expect(await computeScores(["a"], false, trained)).toEqual([[-1, NaN, 0, 1]]);
    expect(await computeScores(["a"], true, trained)).toEqual([[10, NaN, 20, 30]]);
  });
});
