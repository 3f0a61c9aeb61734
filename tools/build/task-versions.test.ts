import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { externalPackagesPlugin, NODE_BUNDLE_OPTIONS } from "./bundle-options";
import { createTaskVersionPlugin, deriveTaskVersions } from "./task-versions";

const SOURCE = "libs/methods/example/src";
const FILES = {
  "package.json": '{ "sideEffects": false }',
  "tsconfig.json": `{ "compilerOptions": { "paths": { "@metafactor/task": ["./libs/base/task/src/index.ts"] } } }`,
  "package-lock.json": JSON.stringify({
    packages: {
      "node_modules/parser": { version: "1.0.0", dependencies: { decoder: "*" } },
      "node_modules/parser/node_modules/decoder": { version: "2.0.0" },
      "node_modules/decoder": { version: "3.0.0" },
    },
  }),
  "main.ts": `export * from "./${SOURCE}/fit"; export * from "./${SOURCE}/report"; export * from "./${SOURCE}/chain";`,
  [`${SOURCE}/index.ts`]: 'export * from "./arithmetic"; export * from "./format";',
  [`${SOURCE}/arithmetic.ts`]: `import { binary } from "./generated/binary";
    // A comment.
    export const scale = (value: number) => value * 11 + binary.length;
    export const shift = (value: number) => value + 12;
    export const unused = (value: number) => value - 13;`,
  [`${SOURCE}/generated/binary.ts`]: 'export const binary = "AGFzbQ";',
  [`${SOURCE}/format.ts`]: "export const format = (value: number) => value.toFixed(14);",
  [`${SOURCE}/lazy.ts`]: 'export const render = async () => [15, await import("parser/sync")];',
  [`${SOURCE}/fit.ts`]: `import { defineTask } from "@metafactor/task";
    import { scale } from "./index";
    export const fit = defineTask({ kind: "fit", run: scale });`,
  [`${SOURCE}/report.ts`]: `import { defineTask } from "@metafactor/task";
    import { format } from "./index";
    export const report = defineTask({ kind: "report", run: async () => format(await import("./lazy")) });`,
  [`${SOURCE}/factory.ts`]: `import { defineTask } from "@metafactor/task";
    export const defineChain = (step) => defineTask({ kind: "chain", run: () => step(16) });`,
  [`${SOURCE}/chain.ts`]: `import { defineChain } from "./factory";
    import { shift } from "./index";
    export const chain = defineChain(shift);`,
};

/** Bundles FILES in a new directory, with `from` replaced by `to`, and returns each task's version. */
async function buildVersions(from = "", to = "") {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "task-versions-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  cpSync("libs/base/task/src", join(root, "libs/base/task/src"), { recursive: true });
  expect(Object.values(FILES).join()).toContain(from);
  for (const [path, content] of Object.entries(FILES)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content.replaceAll(from, to));
  }
  const { outputFiles } = await build({
    ...NODE_BUNDLE_OPTIONS,
    entryPoints: [join(root, "main.ts")],
    plugins: [externalPackagesPlugin, createTaskVersionPlugin(await deriveTaskVersions(root))],
  });
  const code = Buffer.from(outputFiles[0].contents).toString("base64");
  const tasks = await import(`data:text/javascript;base64,${code}`);
  return Object.fromEntries(Object.values(tasks).map(({ kind, version }) => [kind, version]));
}

let originalVersions;

test.each([
  ["a function that a task calls", "* 11", "* 21", ["fit"]],
  ["generated code", "AGFzbQ", "AGFzbR", ["fit"]],
  ["a function that only another task calls", "toFixed(14)", "toFixed(4)", ["report"]],
  ["a dynamically imported module", "[15,", "[25,", ["report"]],
  ["the locked version of an imported package", "1.0.0", "1.0.1", ["report"]],
  ["the locked version of that package's dependency", "2.0.0", "2.0.1", ["report"]],
  ["a factory of tasks", "step(16)", "step(26)", ["chain"]],
  ["a function that is passed to a factory", "+ 12", "+ 22", ["chain"]],
  ["an unused function in an imported file", "- 13", "- 23", []],
  ["the locked version of an unused package", "3.0.0", "3.0.1", []],
  ["a comment", "A comment.", "Another comment.", []],
  ["line endings", "\n", "\r\n", []],
])("editing %s changes the versions of the affected tasks only", async (_, from, to, expected) => {
  originalVersions ??= await buildVersions();
  const versions = await buildVersions(from, to);
  expect(Object.keys(versions).sort()).toEqual(["chain", "fit", "report"]);
  const changed = Object.keys(versions).filter((kind) => versions[kind] !== originalVersions[kind]);
  expect(changed).toEqual(expected);
  for (const version of Object.values(versions)) expect(version & 0x7fffffff).toBe(version);
});

test("a bundle fails to load if the build did not detect a task's module", async () => {
  await expect(buildVersions("defineChain", "createChain")).rejects.toThrow(
    "The task chain has no version",
  );
});
