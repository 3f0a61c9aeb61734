import { dirname, join } from "node:path";
import { pipelineTasks } from "@metafactor/pipeline";
import { beforeAll, describe, expect, test, vi } from "vitest";
import tsconfig from "../../tsconfig.base.json" with { type: "json" };
import { bundleProgram, describeService, listImports, listServices } from "../build/programs";
import { readImportGraph } from "./import-graph";

vi.mock("@metafactor/release", () => ({ releaseVersion: "test" }));
vi.mock("@metafactor/worker", () => ({ runWorkerService: (definition) => definition }));

const definedTasks = vi.hoisted(() => []);
vi.mock("@metafactor/task", async (importOriginal) => {
  const original = await importOriginal();
  const defineTask = (definition) => {
    definedTasks.push(definition);
    return original.defineTask(definition);
  };
  return { ...original, defineTask };
});

const WORKERS = listServices().filter((name) => name !== "gateway");

/** A path in the source directory of the library `name`. */
const getSourcePath = (name, path = "") =>
  join(dirname(tsconfig.compilerOptions.paths[`@metafactor/${name}`][0]), "/", path);

/** Prefixes of source paths and package names, by the only service that may load them. */
const EXCLUSIVE_CODE = {
  poe: ["sampler", "model", "pilot"].map((path) => getSourcePath("poe", path)),
  regression: [getSourcePath("regression", "sampler")],
  factor: ["sampler", "pilot-chains", "search/"].map((path) => getSourcePath("factor", path)),
  survival: [getSourcePath("survival", "shotgun"), getSourcePath("report")],
  gateway: [
    ...["store", "engine", "http"].map((name) => getSourcePath(name)),
    "@electric-sql/",
    "pg",
  ],
};

const filterByPrefix = (paths, prefixes) =>
  paths.filter((path) => prefixes.some((prefix) => path.startsWith(prefix)));

let sourceGraph;
beforeAll(async () => void (sourceGraph = await readImportGraph()));

/** The modules and packages of a service: at startup, and after all dynamic imports. */
async function listServiceModules(service) {
  const { metafile } = await bundleProgram(describeService(service), new Map());
  const listModules = (options) => [
    ...listImports(sourceGraph, [`apps/${service}/src/main.ts`], options),
    ...listImports(metafile.outputs, [`dist/services/${service}.js`], options).flatMap((path) =>
      path in metafile.outputs ? Object.keys(metafile.outputs[path].inputs) : path,
    ),
  ];
  return { eager: listModules({ includeDynamic: false }), all: listModules() };
}

describe.each(WORKERS)("the %s service", (service) => {
  let modules;
  beforeAll(async () => void (modules = await listServiceModules(service)));

  test("serves exactly the tasks that name it", async () => {
    const { default: definition } = await import(`../../apps/${service}/src/main.ts`);
    const getKinds = (tasks) => tasks.map(({ kind }) => kind).sort();
    expect(definition.service).toBe(service);
    expect(definition.tasks).not.toHaveLength(0);
    expect(getKinds(definition.tasks)).toEqual(
      getKinds(pipelineTasks.filter((task) => task.service === service)),
    );
  });

  test("loads no sampler of another service, in its sources or its bundle", () => {
    for (const [owner, prefixes] of Object.entries(EXCLUSIVE_CODE)) {
      if (owner !== service) expect(filterByPrefix(modules.eager, prefixes)).toEqual([]);
    }
  });

  test("cannot import database code, or another service's report code, even dynamically", () => {
    const report = service === "survival" ? [] : [getSourcePath("report")];
    expect(filterByPrefix(modules.all, [...EXCLUSIVE_CODE.gateway, ...report])).toEqual([]);
  });

  if (!["poe", "regression", "factor"].includes(service)) return;
  test("has no workflow, learner or unrelated method in its module graph", () => {
    // The factor model has the regression's prior on its loadings.
    const allowed = service === "factor" ? ["factor", "regression"] : [service];
    const allowedPaths = filterByPrefix(
      modules.all,
      allowed.map((name) => getSourcePath(name)),
    );
    const upperLayers = modules.all.filter((path) =>
      /^libs\/(?!base|numerics|platform)/.test(path),
    );
    expect(upperLayers).toEqual(allowedPaths);
  });
});

test("each prefix in EXCLUSIVE_CODE matches a module of its own service", () => {
  for (const [service, prefixes] of Object.entries(EXCLUSIVE_CODE)) {
    const paths = listImports(sourceGraph, [`apps/${service}/src/main.ts`]);
    for (const prefix of prefixes) expect(filterByPrefix(paths, [prefix]), prefix).not.toEqual([]);
  }
});

test("every task that the workflows define is in pipelineTasks", () => {
  const getKind = ({ kind }) => kind;
  expect(definedTasks.map(getKind).sort()).toEqual(pipelineTasks.map(getKind).sort());
});

test("every task has a unique kind, and names an existing worker", () => {
  expect(new Set(pipelineTasks.map(({ kind }) => kind)).size).toBe(pipelineTasks.length);
  expect(new Set(pipelineTasks.map(({ service }) => service))).toEqual(new Set(WORKERS));
});
