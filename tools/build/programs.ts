// Bundles the command and the services for Node, in memory.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { build, type Metafile } from "esbuild";
import { externalPackagesPlugin, NODE_BUNDLE_OPTIONS } from "./bundle-options";
import { createTaskVersionPlugin, type TaskVersions } from "./task-versions";

export interface BundleDefinition {
  /** Source paths, by output path in `dist` without the extension. */
  entryPoints: Record<string, string>;
  chunkDirectory: string;
}

/** `threads/entries.ts` requires these entries and their chunks to be in one directory. */
export const CLI_BUNDLE: BundleDefinition = {
  entryPoints: {
    metafactor: "apps/cli/src/metafactor.ts",
    index: "apps/cli/src/index.ts",
    worker: "apps/cli/src/threads/worker.ts",
    scorer: "apps/cli/src/threads/scorer.ts",
    database: "apps/cli/src/threads/database.ts",
  },
  chunkDirectory: ".",
};

/** Every application with a main.ts is a service. */
export function listServices(): string[] {
  return readdirSync("apps").filter((name) => existsSync(`apps/${name}/src/main.ts`));
}

/** A service shares no chunk with another program, so it contains only what it imports. */
export function describeService(name: string): BundleDefinition {
  return {
    entryPoints: { [`services/${name}`]: `apps/${name}/src/main.ts` },
    chunkDirectory: `chunks/${name}`,
  };
}

export async function bundleProgram(program: BundleDefinition, taskVersions: TaskVersions) {
  const { version } = JSON.parse(readFileSync("package.json", "utf8")) as { version: string };
  const { metafile, outputFiles } = await build({
    ...NODE_BUNDLE_OPTIONS,
    entryPoints: program.entryPoints,
    outdir: "dist",
    chunkNames: `${program.chunkDirectory}/[name]-[hash]`,
    splitting: true,
    define: { METAFACTOR_VERSION: JSON.stringify(version) },
    plugins: [externalPackagesPlugin, createTaskVersionPlugin(taskVersions)],
  });
  // esbuild emits a chunk for a dynamic import even in unused code.
  const entries = Object.keys(program.entryPoints).map((name) => `dist/${name}.js`);
  const reachablePaths = listImports(metafile.outputs, entries).map((path) => resolve(path));
  return { metafile, files: outputFiles.filter(({ path }) => reachablePaths.includes(path)) };
}

/** `entries` and everything that they import transitively, with external packages. */
export function listImports(
  graph: Metafile["inputs"] | Metafile["outputs"],
  entries: string[],
  { includeDynamic = true } = {},
): string[] {
  const paths = new Set(entries);
  for (const importer of paths) {
    for (const { path, kind } of graph[importer]?.imports ?? []) {
      if (includeDynamic || kind !== "dynamic-import") paths.add(path);
    }
  }
  return [...paths];
}
