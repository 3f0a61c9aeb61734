import { createRange } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { assignFolds } from "./assign-folds";

const events = createRange(100).map((i) => Number(i % 5 === 0));

it("gives each fold as many patients and events", () => {
  const folds = assignFolds({ events }, 5, "a");
  for (const fold of createRange(5)) {
    const members = createRange(100).filter((i) => folds[i] === fold);
    expect([members.length, members.filter((i) => events[i]).length]).toEqual([20, 4]);
  }
  expect(assignFolds({ events }, 5, "b")).not.toEqual(folds);
});
