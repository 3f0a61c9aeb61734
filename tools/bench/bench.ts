// Runs the benchmarks in rows/, and prints their figures as Markdown. See docs/performance.md.
import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Argument, Command, InvalidArgumentError } from "commander";
import { build } from "esbuild";
import { formatMachine, formatResults } from "./markdown";
import type { BenchmarkResult, Benchmark, BenchmarkOptions } from "./benchmark";

const files = await readdir(join(import.meta.dirname, "rows"));
const names = files.flatMap((file) => /^([\w-]+)\.ts$/.exec(file)?.[1] ?? []).sort();

function parseSeeds(text: string): number[] {
  if (!/^\d+(,\d+)*$/.test(text)) throw new InvalidArgumentError("Give integers, like 1,2,3.");
  return text.split(",").map(Number);
}

const command = new Command("npm run bench --")
  .description(
    "Times metafactor against other programs. docs/performance.md lists their path variables.",
  )
  .addArgument(new Argument("[rows...]", `by default, all`).choices(names))
  .option("--seeds <list>", "the simulations that `recovery` analyses", parseSeeds, [1])
  .option("--cancers <list>", "the cancers of `accuracy`", (text) => text.split(","))
  .option("--methods <list>", "the methods and peers of `accuracy`", (text) => text.split(","))
  .option("--permute", "permute the outcomes of `accuracy` within each cohort, by the first seed")
  .parse();
const selectedNames = command.args.length > 0 ? command.args : names;

// Bundles are written inside node_modules, so that their external imports resolve.
await mkdir("node_modules/.cache", { recursive: true });
const bundleDirectory = await mkdtemp(resolve("node_modules/.cache/bench-"));
try {
  await build({
    entryPoints: ["trial", ...selectedNames.map((name) => `rows/${name}`)].map((name) =>
      join(import.meta.dirname, `${name}.ts`),
    ),
    outdir: bundleDirectory,
    entryNames: "[name]",
    outExtension: { ".js": ".mjs" },
    bundle: true,
    packages: "external",
    format: "esm",
    platform: "node",
    target: "node26",
    logLevel: "warning",
  });
  const machine = formatMachine();
  const results: BenchmarkResult[] = [];
  for (const name of selectedNames) {
    const start = performance.now();
    try {
      const url = pathToFileURL(join(bundleDirectory, `${name}.mjs`));
      const { default: runBenchmark } = (await import(url.href)) as { default: Benchmark };
      results.push(await runBenchmark(command.opts<BenchmarkOptions>()));
      console.error(`${name}: done in ${Math.round((performance.now() - start) / 1000)} s`);
    } catch (error) {
      console.error(`${name}: failed`, error);
      process.exitCode = 1;
    }
  }
  console.log(`\n${formatResults(results)}\n\n${machine}`);
} finally {
  await rm(bundleDirectory, { recursive: true });
}
