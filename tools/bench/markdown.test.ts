import { expect, test } from "vitest";
import { formatResults } from "./markdown";

const createCost = (cpuSeconds) => ({ cpuSeconds, wallSeconds: 1, peakBytes: 2e6 });
const peer = { name: "Other", variable: "BENCH_OTHER" };
const defaults = { work: "Work", ours: createCost(2), peer, theirs: createCost(100), target: 50 };

test.each([
  [{}, "50×: met"],
  [{ theirs: createCost(99) }, "50×: missed"],
  [{ error: { ours: 0.02, theirs: 0.02 } }, "50×: met"],
  [{ error: { ours: 0.03, theirs: 0.02 } }, "50×: error too large"],
  [{ converged: false }, "50×: not converged"],
  [{ theirs: undefined }, "50×: not measured"],
  [{ theirs: undefined }, "absent: set `BENCH_OTHER`"],
  [{ theirs: { ...createCost(100), extrapolated: true } }, "100 s, 1 s, 2 MB (extrapolated)"],
])("formats a comparison with %j as %j", (overrides, text) => {
  expect(formatResults([{ comparisons: [{ ...defaults, ...overrides }] }])).toContain(text);
});
