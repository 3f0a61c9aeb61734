import { expect, test } from "vitest";
import { ProgressTracker } from "./progress";

test("a stage's wall time counts overlapping tasks once, and excludes idle time", () => {
  let now = 0;
  const progress = new ProgressTracker(
    () => {},
    () => now,
  );
  const [first, second] = [progress.beginTask("fit"), progress.beginTask("fit")];
  now = 2;
  first({ reused: false, seconds: 2 });
  now = 3;
  second({ reused: true, seconds: 3 });
  now = 10;
  progress.beginTask("fit");
  now = 11;
  expect(progress.getSnapshot()).toEqual({
    stages: [{ name: "fit", submitted: 3, finished: 2, reused: 1, wallSeconds: 4, taskSeconds: 2 }],
    computed: 1,
    reused: 1,
  });
});
