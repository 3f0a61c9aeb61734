import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { beforeAll, expect, it } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { createSandbox } from "../../apps/cli/src/test/command";
import { packTarball, createConsumerProject } from "../test/install";
import { tinyAnalysisYaml, writeTinyStudies } from "../test/tiny-studies";

const { path } = createSandbox();
const { call, install, checkServing, checkTypes } = createConsumerProject(path());
const getInstalledPath = (file) => path("node_modules/metafactor", file);
let files;

beforeAll(async () => {
  const packed = await packTarball(path());
  files = packed.files;
  await install("--ignore-scripts", packed.tarball);
}, 600_000);

it("holds no sources or tests, and depends on exactly the packages that it loads", () => {
  expect(files.filter((file) => !/^(dist|docs|proto)\//.test(file)).sort()).toEqual([
    "CHANGELOG.md",
    "LICENSE",
    "README.md",
    "package.json",
  ]);
  const code = files
    .filter((file) => /^dist\/(?!web\/).+\.js$/.test(file))
    .map((file) => readFileSync(getInstalledPath(file), "utf8"))
    .join("\n");
  const imports = code.matchAll(
    /(?:^(?:import .*|\}) from |^import |\bimport\()"((?:@[\w-]+\/)?\w[^/"]*)/gm,
  );
  const loaded = new Set([...imports].map(([, name]) => name).filter((name) => !isBuiltin(name)));
  expect([...loaded].sort()).toEqual(Object.keys(manifest.dependencies).sort());
});

it("simulates, runs both workflows, and serves the report", async () => {
  await call("metafactor", "simulate");
  expect(readdirSync(path("simulated"))).toContain("analysis.yaml");
  writeTinyStudies(path());
  writeFileSync(path("tiny.yaml"), tinyAnalysisYaml);
  const { results } = JSON.parse(await call("metafactor", "run", "tiny.yaml", "--json"));
  expect(results.factors.factors[0].label).toBe("hypoxia");
  await checkServing("tiny", "results/report.html");
}, 300_000);

it("loads a service, which exits with status 2 without its settings", async () => {
  await expect(call("metafactor", "service", "gateway")).rejects.toMatchObject({ code: 2 });
});

it("has types that a strict program can use", checkTypes);

it("can be required as well as imported", async () => {
  expect(await call("node", "-p", "typeof require('metafactor').run")).toBe("function\n");
});
