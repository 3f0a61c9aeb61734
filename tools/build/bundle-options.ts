import { isBuiltin } from "node:module";
import type { BuildOptions, Plugin } from "esbuild";

/** Leaves npm packages external, and removes the import of one from a chunk that does not use it. */
export const externalPackagesPlugin: Plugin = {
  name: "external-packages",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[^./]/ }, ({ path, kind }) =>
      kind === "entry-point" || path.startsWith("@metafactor/")
        ? undefined
        : { path, external: true, sideEffects: false },
    ),
};

export const NODE_BUNDLE_OPTIONS = {
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node26",
  logLevel: "warning",
  metafile: true,
  write: false,
} satisfies BuildOptions;

/** The npm package that an import specifier names, or undefined for a path or a module of Node. */
export function getPackageName(specifier: string): string | undefined {
  return isBuiltin(specifier) ? undefined : /^(@[^/]+\/)?[^./][^/]*/.exec(specifier)?.[0];
}
