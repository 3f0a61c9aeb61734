// Runs the built CLI with default settings on simulations with known true factors.
import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import { readMatrix } from "@metafactor/formats";
import {
  type Matrix,
  createIndexMap,
  createRange,
  selectRows,
  transpose,
} from "@metafactor/matrix";
import type { GroundTruth } from "@metafactor/simulate";
import { formatRecoveredCount, matchFactors } from "../agreement";
import { formatBytes, formatSeconds } from "../markdown";
import { timeProgram, withTemporaryDirectory } from "../program";
import type { Benchmark } from "../benchmark";

const header = [
  "Seed",
  "Anchored",
  "Six-probe factor",
  "Its inclusion",
  "Others",
  "Spurious",
  "CPU",
  "Wall",
  "Use of cores",
  "Memory",
];

async function measureRecovery(directory: string, seed: number): Promise<string[]> {
  const runMetafactor = (commandLine: string) =>
    timeProgram(directory, process.execPath, [
      resolve("dist/metafactor.js"),
      ...commandLine.split(" "),
    ]);
  await runMetafactor(`simulate --size paper --seed ${seed} --out data`);
  const cost = await runMetafactor("run data/analysis.yaml --workspace workspace --out results");

  const readMatrixFile = async (name: string): Promise<Matrix> =>
    (await readMatrix({ name, bytes: await readFile(join(directory, name)) })).matrix;
  const truthJson = await readFile(join(directory, "data/truth/truth.json"), "utf8");
  const { anchors, prognostic } = JSON.parse(truthJson) as Pick<
    GroundTruth,
    "anchors" | "prognostic"
  >;
  const truth = await readMatrixFile("data/truth/scores-discovery.tsv");
  const scores = await readMatrixFile("results/factors/scores.tsv");
  const inclusion = await readMatrixFile("results/survival/inclusion.tsv");

  const indexById = createIndexMap(scores.rowIds);
  const order = createRange(truth.rowIds.length).map((sample) =>
    indexById.get(truth.rowIds[sample])!,
  );
  const [planted, fitted] = [truth, selectRows(scores, order)].map(transpose);
  const matches = matchFactors(planted, fitted);
  const anchored = matches.filter(({ id }) => anchors.some(({ factor }) => factor === id));
  const smallFactor = matches.find(({ id }) => id === prognostic.factor)!;
  const others = matches.filter((match) => match !== smallFactor && !anchored.includes(match));
  // A second copy of a planted factor is spurious too.
  const recoveredIds = new Set(
    matches.filter(({ isRecovered }) => isRecovered).map(({ nearest }) => nearest),
  );

  return [
    String(seed),
    formatRecoveredCount(anchored),
    `${smallFactor.isRecovered ? "found" : "missed"}, r = ${smallFactor.absCorrelation.toFixed(2)}`,
    smallFactor.isRecovered
      ? inclusion.values[inclusion.rowIds.indexOf(smallFactor.nearest!)].toFixed(3)
      : "",
    formatRecoveredCount(others),
    `${fitted.rowIds.length - recoveredIds.size} of ${fitted.rowIds.length}`,
    formatSeconds(cost.cpuSeconds),
    formatSeconds(cost.wallSeconds),
    `${Math.round((100 * cost.cpuSeconds) / cost.wallSeconds / availableParallelism())}%`,
    formatBytes(cost.peakBytes),
  ];
}

export default (async ({ seeds }) => {
  const rows: string[][] = [];
  for (const seed of seeds)
    rows.push(await withTemporaryDirectory({}, (directory) => measureRecovery(directory, seed)));
  return { tables: [{ header, rows }] };
}) satisfies Benchmark;
