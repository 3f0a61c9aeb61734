import { getRows, transpose } from "@metafactor/matrix";
import type { SurvivalData, SurvivalSettings } from "@metafactor/survival";
import { timeProgram, withTemporaryDirectory } from "../program";
import type { ResourceUsage, PeerProgram } from "../benchmark";
import { formatNumberLines, formatParameterLines, readNumberLines } from "./peer";

export const SSS_PEER: PeerProgram = { name: "SSS", variable: "BENCH_SSS" };

const WEIBULL = 3;

export function runSss(
  program: string,
  { candidates, years, events }: SurvivalData,
  { iterations, modelsKept, priorSize }: SurvivalSettings,
): Promise<{ cost: ResourceUsage; bestScore: number }> {
  const files = {
    "x.txt": formatNumberLines(getRows(transpose(candidates))),
    "years.txt": formatNumberLines([Array.from(years)]),
    "events.txt": formatNumberLines([Array.from(events)]),
    "weights.txt": formatNumberLines([Array.from(events, () => 1)]),
    "setup.txt": formatParameterLines({
      NOBSERVATIONS: years.length,
      NVARIABLES: candidates.rowIds.length,
      DATAFILE: "x.txt",
      RESPONSEFILE: "years.txt",
      CENSORFILE: "events.txt",
      WEIGHTSFILE: "weights.txt",
      OUTFILE: "models.txt",
      ITEROUT: "iterations.txt",
      NOISY: 0,
      modtype: WEIBULL,
      iters: iterations,
      NBest: modelsKept,
      priormeanp: priorSize,
    }),
  };
  return withTemporaryDirectory(files, async (directory) => {
    const cost = await timeProgram(directory, program, ["setup.txt"]);
    // Each line has the iteration that found a model, its size, its log score and its members.
    const models = await readNumberLines(directory, "models.txt");
    return { cost, bestScore: Math.max(...models.map(([, , score]) => score)) };
  });
}
