import { globSync } from "node:fs";
import { build, type Metafile } from "esbuild";
import { externalPackagesPlugin, NODE_BUNDLE_OPTIONS } from "../build/bundle-options";

/** The imports of every source file, without tree shaking. Type-only imports are not included. */
export async function readImportGraph(): Promise<Metafile["inputs"]> {
  const files = globSync(["apps/*/src/**/*.{ts,tsx}", "libs/*/*/src/**/*.{ts,tsx}"], {
    exclude: ["**/*.test.*", "**/*.d.ts", "**/test/**", "**/generated/**"],
  });
  const { metafile } = await build({
    ...NODE_BUNDLE_OPTIONS,
    stdin: { contents: files.map((file) => `import "./${file}";`).join(""), resolveDir: "." },
    logLevel: "error",
    plugins: [externalPackagesPlugin],
  });
  return metafile.inputs;
}
