import * as fc from "fast-check";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { serializeAnalysisForm, emptyAnalysisForm, findMissingInput } from "./analysis-form";

it("round-trips any study name through YAML", async () => {
  const specialNames = fc.constantFrom("no", "1e3", "a: b", "#x", "*y", "a, b]", "null");
  const property = fc.property(
    fc.oneof(specialNames, fc.string({ unit: "grapheme", minLength: 1 })),
    (name) => {
      const { studies, factors } = parse(
        serializeAnalysisForm({ ...emptyAnalysisForm, factors: [name], anchors: "A, 7" }),
      );
      expect(Object.entries(studies)).toEqual([[name, { stored: name }]]);
      expect(factors).toEqual({ studies: [name], anchors: ["A", "7"] });
    },
  );
  await fc.assert(property, { seed: 1 });
});

it("reports the missing field of a plan", () => {
  expect(findMissingInput(emptyAnalysisForm)).toMatch(/Choose a study/);
  expect(findMissingInput({ ...emptyAnalysisForm, meta: ["a"] })).toBeUndefined();
  expect(findMissingInput({ ...emptyAnalysisForm, factors: ["a"] })).toMatch(/Give a gene/);
  expect(findMissingInput({ ...emptyAnalysisForm, meta: ["a", "b"] })).toBeUndefined();
});
