import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";

const directory = mkdtempSync(join(tmpdir(), "nx-test-"));
afterAll(() => rmSync(directory, { recursive: true }));

const runNx = (...args) =>
  execFileSync("node_modules/.bin/nx", args, { encoding: "utf8", stdio: "pipe" });

test("every project has cached targets, and every application has a build", () => {
  const path = join(directory, "graph.json");
  runNx("graph", `--file=${path}`);
  const projects = Object.values(JSON.parse(readFileSync(path, "utf8")).graph.nodes);
  expect(projects.map(({ name }) => name)).toEqual(expect.arrayContaining(["cli", "e2e", "infra"]));
  for (const { name, type, data } of projects) {
    const expected = ["lint", "test", "typecheck", ...(type === "app" ? ["build"] : [])];
    expect(
      expected.filter((target) => data.targets[target]?.cache),
      name,
    ).toEqual(expected);
  }
});

test("a change to the report affects its dependents, and not the samplers' services", () => {
  const { root } = JSON.parse(runNx("show", "project", "report", "--json"));
  const affected = JSON.parse(
    runNx("show", "projects", "--affected", `--files=${root}/src/index.ts`, "--json"),
  );
  expect(affected).toEqual(
    expect.arrayContaining(["report", "pipeline", "survival-service", "cli", "e2e", "infra"]),
  );
  for (const name of ["poe", "store", "poe-service", "regression-service", "factor-service"]) {
    expect(affected).not.toContain(name);
  }
});
