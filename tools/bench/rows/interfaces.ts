// Measures wall time through each interface, on the small and the paper-sized simulation.
import { readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { readMatrix, writeMatrix } from "@metafactor/formats";
import { selectColumns, transpose } from "@metafactor/matrix";
import { simulateStudies, type SimulationSize } from "@metafactor/simulate";
import { getDesign } from "../inputs";
import { formatSeconds } from "../markdown";
import { timeProgram, withTemporaryDirectory } from "../program";
import type { Benchmark } from "../benchmark";
import { measureMedianSeconds, timeServers, type Timings } from "../server-latency";

const SEED = 2;
const MODEL = "results/factors/model.mfm";
const COHORT = "data/validation_full/expression.tsv";

/** Returns each command line, with its number of timed repetitions. */
const getCommands = (size: string): Record<string, [commandLine: string, repeatCount: number]> => ({
  "`--help`": ["--help", 9],
  "`simulate`": [`simulate --size ${size} --seed ${SEED} --out data`, 1],
  "`check`": ["check data/analysis.yaml", 1],
  "`run`": ["run data/analysis.yaml", 1],
  "`run`, all reused": ["run data/analysis.yaml", 3],
  "`query gene`": ["query gene SYNTH00001", 3],
  "`normalize`, quantile": [`normalize ${COHORT} --normalize quantile --out step`, 1],
  "`regress`": ["regress data/experiment/expression.tsv --design design.tsv --out step", 1],
  "`factor`, a search": [`factor ${COHORT} --out step`, 1],
  "`survival`": [
    "survival data/discovery/samples.tsv --time years --unit years --event event --out step",
    1,
  ],
  "`poe`": ["poe data/spotted/expression.tsv --out step", 1],
  "`project`, a cohort": [`project ${MODEL} ${COHORT} --out step`, 1],
});

async function timeInterfaces(directory: string, size: SimulationSize): Promise<Timings> {
  const runNode = async (...args: string[]) =>
    void (await timeProgram(directory, process.execPath, args));
  const design = transpose(getDesign(simulateStudies({ size, seed: SEED })));
  await writeFile(join(directory, "design.tsv"), writeMatrix(design, "sample"));

  const timings: Timings = {};
  for (const [name, [commandLine, repeatCount]] of Object.entries(getCommands(size))) {
    const runCommand = () => runNode(resolve("dist/metafactor.js"), ...commandLine.split(" "));
    timings[name] = await measureMedianSeconds(repeatCount, runCommand);
  }
  const library = JSON.stringify(pathToFileURL("dist/index.js"));
  const program = `import(${library}).then((m) => m.project("${MODEL}", "${COHORT}"))`;
  timings["The library's `project`"] = await measureMedianSeconds(1, () => runNode("-e", program));

  const readNamedFile = async (name: string) => ({
    name,
    bytes: await readFile(join(directory, name)),
  });
  const patient = selectColumns((await readMatrix(await readNamedFile(COHORT))).matrix, [0]);
  return { ...timings, ...(await timeServers(directory, await readNamedFile(MODEL), patient)) };
}

export default (async () => {
  const small = await withTemporaryDirectory({}, (directory) => timeInterfaces(directory, "small"));
  const paper = await withTemporaryDirectory({}, (directory) => timeInterfaces(directory, "paper"));
  const rows = Object.keys(small).map((name) => [
    name,
    ...[small, paper].map((timings) => formatSeconds(timings[name])),
  ]);
  return { tables: [{ header: ["Wall time", "Small", "The papers' sizes"], rows }] };
}) satisfies Benchmark;
