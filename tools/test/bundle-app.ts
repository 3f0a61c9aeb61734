import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { buildSync } from "esbuild";
import { afterAll } from "vitest";

/**
 * Bundles the entry points `names` of `directory` like the real ones, into a temporary directory
 * that `afterAll` removes.
 */
export function bundleApp(directory: string, names: string[]): string {
  const root = mkdtempSync(join(tmpdir(), "app-test-"));
  afterAll(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  symlinkSync(resolve("node_modules"), join(root, "node_modules"));
  writeFileSync(join(root, "package.json"), '{ "type": "module" }');
  buildSync({
    entryPoints: names.map((name) => join(directory, `${name}.ts`)),
    outdir: root,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    packages: "external",
    tsconfig: "tsconfig.base.json",
  });
  return root;
}
