// Installs the package by every method, and compares the results. It takes minutes.
// An optional argument names a second `node` executable, which runs half of the installations.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { packTarball, createConsumerProject } from "./install";
import { repositoryRoot } from "./pages";
import { tinyAnalysisYaml, writeTinyStudies } from "./tiny-studies";

const [thisNode, otherNode] = [process.execPath, resolve(process.argv[2] ?? process.execPath)];
const temporaryRoot = mkdtempSync(join(tmpdir(), "metafactor-installs-"));
execSync("npm run build", { cwd: repositoryRoot, stdio: "ignore" });
const { tarball } = await packTarball(temporaryRoot);
const git = `git+file://${repositoryRoot}#${execSync("git rev-parse HEAD", { cwd: repositoryRoot }).toString().trim()}`;
const packed = await createConsumerProject(join(temporaryRoot, "packed")).call(
  "npm",
  "pack",
  "--silent",
  git,
);
const packedGit = join(temporaryRoot, "packed", packed.trim().split("\n").at(-1));
const globalFlags = ["--global", "--prefix", "global"];

/** Each analysis runs once on each `node` executable. */
const installations = [
  { name: "tarball", node: thisNode, args: [tarball], analysis: "simulated/analysis.yaml" },
  { name: "git", node: otherNode, args: [git], analysis: "simulated/analysis.yaml" },
  {
    name: "tarball-global",
    node: otherNode,
    args: [...globalFlags, tarball],
    analysis: "tiny.yaml",
  },
  { name: "git-global", node: thisNode, args: [...globalFlags, packedGit], analysis: "tiny.yaml" },
];

const previousResults = new Map();
for (const { name, node, args, analysis } of installations) {
  const directory = join(temporaryRoot, name);
  const { call, install, checkServing, checkTypes } = createConsumerProject(directory, node);
  console.log(`${name}, on Node ${(await call("node", "--version")).trim()}, in ${directory}`);
  console.log(`  ${(await install(...args)).trim().split("\n").at(-1)}`);
  await call("metafactor", "simulate");
  writeTinyStudies(directory);
  writeFileSync(join(directory, "tiny.yaml"), tinyAnalysisYaml);
  await call("metafactor", "run", analysis);

  const { runId, inputs, files } = JSON.parse(
    readFileSync(join(directory, "results/summary.json")),
  );
  await checkServing(runId, "results/report.html");
  if (!args.includes("--global")) await checkTypes();
  if (previousResults.has(analysis)) {
    assert.deepEqual({ inputs, files }, previousResults.get(analysis));
    console.log(`  ${files.length} result files are identical in both installations`);
  }
  previousResults.set(analysis, { inputs, files });
}
rmSync(temporaryRoot, { recursive: true });
