import type { ResourceUsage } from "./benchmark";

/**
 * Runs `callback`, and returns its output with this process's CPU time, wall time and peak memory.
 */
export async function measureCost<T>(
  callback: () => T | Promise<T>,
): Promise<{ output: T; cost: ResourceUsage }> {
  const [cpu, start] = [process.cpuUsage(), performance.now()];
  const output = await callback();
  const { user, system } = process.cpuUsage(cpu);
  const cost = {
    cpuSeconds: (user + system) / 1e6,
    wallSeconds: (performance.now() - start) / 1000,
    peakBytes: process.resourceUsage().maxRSS * 1024,
  };
  return { output, cost };
}

/** Returns the cost of running each part `times` times, sequentially. */
export function combineCosts(
  ...parts: (readonly [times: number, cost: ResourceUsage])[]
): ResourceUsage {
  const sumSeconds = (key: "cpuSeconds" | "wallSeconds") =>
    parts.reduce((sum, [times, cost]) => sum + times * cost[key], 0);
  return {
    cpuSeconds: sumSeconds("cpuSeconds"),
    wallSeconds: sumSeconds("wallSeconds"),
    peakBytes: Math.max(...parts.map(([, cost]) => cost.peakBytes)),
  };
}

/** Runs a program at two step counts, to separate its start-up cost from its cost per step. */
export async function fitLinearCost(
  [short, long]: readonly [number, number],
  run: (steps: number) => Promise<ResourceUsage>,
): Promise<{ step: ResourceUsage; extrapolate: (steps: number) => ResourceUsage }> {
  const [first, second] = [await run(short), await run(long)];
  const step = combineCosts([1 / (long - short), second], [-1 / (long - short), first]);
  return {
    step,
    extrapolate: (steps) => ({
      ...combineCosts([1, second], [steps - long, step]),
      extrapolated: true,
    }),
  };
}
