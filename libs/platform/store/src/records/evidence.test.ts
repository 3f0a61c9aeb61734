import * as fc from "fast-check";
import { expect, test } from "vitest";
import { getMinSupportingCount, findExclusionReasons, poolValidations } from "./evidence";

const tests = fc.array(
  fc.record({
    studyId: fc.integer({ min: 0, max: 8 }),
    heldOut: fc.boolean(),
    patients: fc.integer({ min: 20, max: 22 }),
    logRatio: fc.option(fc.double({ min: -1, max: 1, noNaN: true }), { nil: undefined }),
  }),
  { maxLength: 15 },
);
const getStudyName = (id) => `study ${id >> 1}`;
const overlap = (a, b) => getStudyName(a) === getStudyName(b) || a + b === 9;

test("counted validations overlap neither each other nor the training data, for any order and estimates", async () => {
  await fc.assert(
    fc.property(tests, (generated) => {
      const inputs = generated.map((validation, serial) => {
        return {
          ...validation,
          serial,
          study: getStudyName(validation.studyId),
          recencyRank: 1 + (validation.studyId % 2),
          events: 5,
          standardError: 0.1,
        };
      });
      const standings = findExclusionReasons(inputs, [0], overlap);
      const counted = inputs.filter((_, index) => standings[index] === "counted");
      for (const validation of counted) {
        expect(validation.heldOut || !overlap(0, validation.studyId)).toBe(true);
        expect(counted.filter((other) => overlap(validation.studyId, other.studyId))).toEqual([
          validation,
        ]);
      }
      const flipped = inputs.map((validation) => ({
        ...validation,
        logRatio: validation.logRatio && -7,
      }));
      expect(findExclusionReasons(flipped.toReversed(), [0], overlap).toReversed()).toEqual(
        standings,
      );
    }),
    { seed: 1 },
  );
});

test("a factor may replicate in either direction, and a meta-signature in only one", () => {
  const counted = [-0.4, -0.5].map((value) => ({
    logRatio: value,
    standardError: 0.1,
    pValue: 0,
  }));
  expect(poolValidations("factor", counted)).toMatchObject({ supporting: counted, opposing: [] });
  expect(poolValidations("meta-signature", counted)).toMatchObject({
    supporting: [],
    opposing: counted,
  });
});

test("the minimum number of supporting studies equals R's qbinom(0.975, n, 0.025) + 1", () => {
  expect([1, 2, 10, 11, 25, 26, 200].map(getMinSupportingCount)).toEqual([1, 2, 2, 3, 3, 4, 11]);
});
