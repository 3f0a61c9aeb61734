import { appendFileSync, existsSync } from "node:fs";
import { createInputError } from "@metafactor/errors";
import { createMatrix } from "@metafactor/matrix";
import { defineTask } from "@metafactor/task";

const defineTestTask = (kind, run) => defineTask<never, never>({ kind, service: "factor", run });

/** Appends `index` to the file `log`, then blocks its thread until the file `gate` exists. */
export const stepTask = defineTestTask("step", async ({ index, log, gate }, { save }) => {
  if (log) appendFileSync(log, `${index}\n`);
  while (gate && !existsSync(gate))
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  const matrix = createMatrix([`${log}`], ["a", "b"]);
  matrix.values.fill(index);
  return { matrix: await save(matrix), index };
});

export const sumTask = defineTestTask("sum", async ({ matrices }, { load, save }) => {
  let total = 0;
  for (const ref of matrices) total += (await load(ref)).values[0];
  const loadings = { features: ["p1"], symbols: ["PGK1"], weights: Float64Array.of(total) };
  const signature = {
    kind: "factor",
    name: "F1",
    studies: [],
    loadings,
    scores: [],
    validations: [],
  };
  return { total, records: await save({ studies: [], signatures: [signature] }) };
});

export const reverseTask = defineTestTask("reverse", async ({ file }, { load, save }) =>
  save((await load(file)).toReversed()),
);

export const sampleProblem = {
  message: "Not a number.",
  remedy: "Fix it.",
  file: "a.tsv",
  line: 3,
};

export const faultInjectionTask = defineTestTask("misbehave", async ({ how }) => {
  if (how === "exit") process.exit(3);
  if (how === "throw") throw new RangeError("Out of range.");
  if (how === "nan") return { values: [1, NaN] };
  throw createInputError(
    ...Array.from({ length: 2000 }, (_, i) => ({ ...sampleProblem, column: i % 2 ? "age" : 2 })),
  );
});

export const testWorkflows = {
  /** Tasks with an index of at least `gateFrom` block until the file `gate` exists. */
  async total(run, { count, log, gate, gateFrom = 0 }) {
    const steps = await Promise.all(
      Array.from({ length: count }, (_, index) =>
        run(stepTask, { index, log, gate: index >= gateFrom ? gate : undefined }, "steps"),
      ),
    );
    const matrices = steps.map(({ matrix }) => matrix);
    const { total, records } = await run(sumTask, { matrices });
    return { result: { total, matrices }, records };
  },
  sum: async (run, input) => ({ result: await run(sumTask, input) }),
  reverse: async (run, input) => ({ result: await run(reverseTask, input) }),
  misbehave: async (run, input) => ({ result: await run(faultInjectionTask, input) }),
  newer: async (run) => ({ result: await run({ ...stepTask, version: 2 }, { index: 0 }) }),
};
