// A task's version is a hash of the code of the module whose evaluation defines it. For a task of a
// factory such as `defineSampler`, that is the calling module, so the factory's arguments count too.
import { hash } from "node:crypto";
import { globSync, readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { build, type Plugin } from "esbuild";
import { externalPackagesPlugin, getPackageName, NODE_BUNDLE_OPTIONS } from "./bundle-options";
import { listLockedPackages, type Lockfile } from "./locked-packages";

/** By the absolute path of the module. */
export type TaskVersions = Map<string, number>;

/** Matches calls of `defineTask`, `defineSampler` and any other factory whose name starts so. */
const FACTORY_CALL = /\bdefine[A-Z]\w*[(<]/;
/** Static imports, dynamic imports and `import.meta.resolve`, in code without whitespace. */
const IMPORT_SPECIFIER = /\b(?:from|import\(?|import\.meta\.resolve\()"([^"]+)"/g;

/**
 * Hashes the tree-shaken bundle of each task module under `root`, with its dynamic imports and the
 * locked versions of its npm packages. Comments, types and formatting do not affect the result.
 */
export async function deriveTaskVersions(root = process.cwd()): Promise<TaskVersions> {
  const modules = globSync("libs/*/*/src/**/*.ts", {
    cwd: root,
    exclude: (path) => /^(test|generated)$|\.test\.ts$/.test(basename(path)),
  })
    .map((path) => resolve(root, path))
    .filter((path) => FACTORY_CALL.test(readFileSync(path, "utf8")));
  const { outputFiles } = await build({
    ...NODE_BUNDLE_OPTIONS,
    absWorkingDir: root,
    entryPoints: modules.map((path, index) => ({ in: path, out: String(index) })),
    outdir: "unwritten",
    metafile: false,
    minifyWhitespace: true,
    plugins: [externalPackagesPlugin],
  });
  const lockfile = JSON.parse(readFileSync(resolve(root, "package-lock.json"), "utf8")) as Lockfile;
  return new Map(
    outputFiles.map(({ path, text }) => {
      const names = text
        .matchAll(IMPORT_SPECIFIER)
        .map(([, specifier]) => getPackageName(specifier));
      const packages = listLockedPackages(lockfile, [
        ...names.filter((name) => name !== undefined),
      ]);
      const digest = hash("sha256", `${packages.join()}\n${text}`, "buffer");
      // The column `task.version` is a signed 32-bit integer.
      return [modules[Number(basename(path, ".js"))], digest.readUInt32BE() >>> 1];
    }),
  );
}

/** Makes `defineTask` give each task the version of the module that is being evaluated. */
export function createTaskVersionPlugin(versions: TaskVersions): Plugin {
  return {
    name: "task-versions",
    setup(bundler) {
      (bundler.initialOptions.define ??= {}).METAFACTOR_HAS_TASK_VERSIONS = "true";
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
        if (!versions.has(path)) return undefined;
        const setter = "__setModuleVersion";
        // The prefix has no line break, so that esbuild's messages keep the source's line numbers.
        const prefix = `import { setModuleVersion as ${setter} } from "@metafactor/task"; ${setter}(${versions.get(path)});`;
        return { contents: `${prefix}${readFileSync(path, "utf8")}\n${setter}();`, loader: "ts" };
      });
    },
  };
}
