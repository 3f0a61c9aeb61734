import { expect, it } from "vitest";
import { classifyPatientOutcomes } from "./patients";

it("classifies any event as poor, and no event as good given enough follow-up or no times", () => {
  const known = {
    samples: ["late", "long", "short", "untimed"],
    years: [9, 3, 2.9, NaN],
    events: [1, 0, 0, 0],
  };
  const { poor } = classifyPatientOutcomes(["unknown", ...known.samples], known, 3);
  expect([...poor]).toEqual([NaN, 1, 0, NaN, 0]);
});
