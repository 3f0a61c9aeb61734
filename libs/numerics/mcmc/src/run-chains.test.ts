import { createInlineRunner } from "@metafactor/task";
import { expect, it } from "vitest";
import { defineSampler } from "./run-chains";

/** An AR(1) chain with mean 3, initial value `start` and coefficient `autocorrelation`. */
const runner = defineSampler({
  kind: "toy",
  service: "regression",
  warmup: 50,
  sweeps: 250,
  summarize: (_, means) => means.value[0],
  importSampler:
    async () =>
    (_, random, { autocorrelation, start }, state) => {
      let [value, total] = [state ?? start, 0];
      return {
        sweep() {
          value =
            3 +
            autocorrelation * (value - 3) +
            Math.sqrt(1 - autocorrelation * autocorrelation) * random.drawNormal();
          total += value;
        },
        getMonitoredValues: () => [value],
        drainSums() {
          const sums = { value: Float64Array.of(total) };
          total = 0;
          return sums;
        },
        getState: () => value,
      };
    },
});

async function runChains(problem, maxSweeps = 50_000, stream = "test") {
  const { run, load, save } = createInlineRunner();
  const { fit, convergence } = await runner.run(
    run,
    await save(problem),
    { chains: 4, maxSweeps },
    stream,
  );
  return { mean: await load(fit), ...convergence };
}

it("stops after one segment when the chains mix well", async () => {
  const result = await runChains({ autocorrelation: 0, start: 100 });
  expect(result).toMatchObject({ converged: true, sweeps: 300, keptSweeps: 250 });
  expect(Math.abs(result.mean - 3)).toBeLessThan(0.12);
});

it("resumes slowly mixing chains from saved states, and discards their burn-in", async () => {
  const result = await runChains({ autocorrelation: 0.99, start: 1000 });
  expect(result.converged).toBe(true);
  expect(result.sweeps - result.keptSweeps).toBeGreaterThan(500);
  expect(Math.abs(result.mean - 3)).toBeLessThan(0.5);
});

it("stops exactly at maxSweeps, and reports non-convergence", async () => {
  const result = await runChains({ autocorrelation: 0.9999, start: 1000 }, 1234);
  expect(result).toMatchObject({ converged: false, sweeps: 1234 });
});

it("gives results that depend only on the stream", async () => {
  const problem = { autocorrelation: 0.5, start: 0 };
  const [first, repeated, other] = await Promise.all(
    ["a", "a", "b"].map((s) => runChains(problem, 500, s)),
  );
  expect(repeated).toEqual(first);
  expect(other.mean).not.toBe(first.mean);
});
