// Harrell's C in real cohorts that are held out in turn, for each method and for R's predictors.
import { readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { readTable } from "@metafactor/formats";
import { POOLED_STUDY } from "@metafactor/learning";
import { computeMean, computeSum } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import type { Benchmark, BenchmarkOptions } from "../benchmark";
import { COHORT_DIRECTORY, listDirectories, readCommonGeneCohorts } from "../cohorts";
import { GLMNET_PEER } from "../peers/glmnet";
import { HELD_OUT_PEERS, measureHeldOutPeer } from "../peers/held-out";
import { withPeer } from "../peers/peer";
import { timeProgram, withTemporaryDirectory } from "../program";

const DEFAULT_METHODS = [
  "recommended",
  "panel",
  "ridge",
  "elastic-net",
  "random-forest",
  "cox",
  "poe",
  "standardized",
  "clinical",
  "combined",
  ...Object.keys(HELD_OUT_PEERS),
];

/** One method's results in one cancer. */
interface Accuracy {
  concordance: number;
  standardError?: number;
  calibrationSlope?: number;
}

async function readRecords(path: string): Promise<Record<string, string>[]> {
  const { header, rows } = await readTable({ name: path, bytes: await readFile(path) });
  return rows.map((row) => Object.fromEntries(header.map((name, i) => [name, row[i] ?? ""])));
}

/** A copy of a sample table in which each patient has the `years` and `event` of a random other one. */
async function permuteOutcomes(path: string, stream: string): Promise<string> {
  const records = await readRecords(path);
  const donors = new RandomGenerator(stream).shuffle([...records]);
  const rows = records.map((record, i) =>
    Object.values({ ...record, years: donors[i].years, event: donors[i].event }),
  );
  return [Object.keys(records[0]), ...rows].map((row) => `${row.join("\t")}\n`).join("");
}

/** Runs `metafactor run` on the cohorts in `root`, and reads each method's results from its tables. */
function measureMethods(root: string, methods: string[], { permute, seeds }: BenchmarkOptions) {
  return withTemporaryDirectory({}, async (directory) => {
    const names = await listDirectories(root);
    const studies = await Array.fromAsync(names, async (name) => {
      const original = join(root, name, "samples.tsv");
      const samples = permute ? join(directory, `${name}.tsv`) : original;
      if (permute) await writeFile(samples, await permuteOutcomes(original, `${name} ${seeds[0]}`));
      const outcome = { time: "years", unit: "years", event: "event" };
      const expression = join(root, name, "expression.tsv.gz");
      return [name, { expression, samples, outcome }] as const;
    });
    const analysis = {
      studies: Object.fromEntries(studies),
      metaSignature: { studies: names, methods },
      validation: { randomSignatures: 0 },
    };
    await writeFile(join(directory, "analysis.yaml"), JSON.stringify(analysis));
    const workspace = resolve(directory, process.env.BENCH_WORKSPACE ?? "workspace");
    const command = ["run", "analysis.yaml", "--workspace", workspace, "--out", "results"];
    await timeProgram(directory, process.execPath, [resolve("dist/metafactor.js"), ...command]);

    const heldOut = await readRecords(join(directory, "results/meta/concordance.tsv"));
    const metrics = await readRecords(join(directory, "results/metrics.tsv"));
    const groups = Map.groupBy(heldOut, ({ method }) => method);
    return [...groups].map(([method, allRows]): [string, Accuracy] => {
      // A cohort without any covariate has no C under `clinical`.
      const rows = allRows.filter(({ concordance }) => Number(concordance) > 0);
      const totalEvents = computeSum(rows.map(({ events }) => Number(events)));
      const weigh = (column: string) =>
        rows.map((row) => (Number(row[column]) * Number(row.events)) / totalEvents);
      const slope = metrics.find(
        (row) =>
          row.method === method && row.metric === "calibration_slope" && row.study === POOLED_STUDY,
      );
      const accuracy = {
        concordance: computeSum(weigh("concordance")),
        standardError: Math.hypot(...weigh("standard_error")),
        calibrationSlope: Number(slope?.value),
      };
      return [method, accuracy];
    });
  });
}

async function measureCancer(root: string, cancer: string, options: BenchmarkOptions) {
  const { methods = DEFAULT_METHODS } = options;
  const peers = methods.filter((name) => name in HELD_OUT_PEERS);
  const own = methods.filter((name) => !peers.includes(name));
  const results = new Map(
    own.length > 0 ? await measureMethods(join(root, cancer), own, options) : [],
  );
  if (peers.length > 0 && !options.permute) {
    await withPeer(GLMNET_PEER, async (rscript) => {
      const cohorts = (await readCommonGeneCohorts(cancer))!;
      for (const peer of peers)
        results.set(peer, { concordance: await measureHeldOutPeer(rscript, peer, cohorts) });
    });
  }
  console.error(cancer, Object.fromEntries(results));
  return results;
}

export default (async (options) => {
  const result = await withPeer(COHORT_DIRECTORY, async (root) => {
    const cancers = options.cancers ?? (await listDirectories(root));
    const results = await Array.fromAsync(cancers, (name) => measureCancer(root, name, options));
    const createTable = (title: string, field: keyof Accuracy, digits: number) => ({
      header: [title, ...cancers, "Mean"],
      rows: (options.methods ?? DEFAULT_METHODS).flatMap((method) => {
        const values = results.map((byMethod) => byMethod.get(method)?.[field] ?? NaN);
        const cells = [...values, computeMean(values)].map((value) =>
          Number.isNaN(value) ? "" : value.toFixed(digits),
        );
        return cells.some(Boolean) ? [[method, ...cells]] : [];
      }),
    });
    return [
      createTable("Held-out C", "concordance", 3),
      options.permute
        ? createTable("Standard error", "standardError", 3)
        : createTable("Pooled calibration slope", "calibrationSlope", 2),
    ];
  });
  return { tables: result };
}) satisfies Benchmark;
