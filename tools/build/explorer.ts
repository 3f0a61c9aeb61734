// Bundles apps/web for the browser. Each asset is named by its content, and has a compressed copy.
import { copyFile, readFile, writeFile } from "node:fs/promises";
import { basename, join, parse } from "node:path";
import { gzipSync } from "node:zlib";
import { build, type Plugin } from "esbuild";

const source = "apps/web/src";
const BROWSER_PACKAGES = /^(@metafactor\/|@observablehq\/|@fontsource|fast-png|preact)/;

/** Marks Node-only imports of the libraries' barrels as external, so that tree shaking removes them. */
const excludeNodeModulesPlugin: Plugin = {
  name: "exclude-node-modules",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path, importer, kind }) =>
      kind === "entry-point" || BROWSER_PACKAGES.test(path) || importer.includes("node_modules")
        ? undefined
        : { path, external: true, sideEffects: false },
    );
    // esbuild emits a chunk for a dynamic import even in unused code. File readers and tasks contain such imports.
    bundler.onResolve({ filter: /^\./ }, ({ path, importer, kind }) =>
      kind === "dynamic-import" && /libs.(io.formats|methods|learning)/.test(importer)
        ? { path, external: true }
        : undefined,
    );
  },
};

export async function bundleExplorer(outputDirectory: string): Promise<void> {
  const { metafile } = await build({
    entryPoints: ["main.tsx", "style/style.css", "icon.svg"].map((name) => `${source}/${name}`),
    outdir: join(outputDirectory, "assets"),
    entryNames: "[name]-[hash]",
    publicPath: "/assets",
    loader: { ".woff2": "file", ".svg": "copy" },
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    target: ["chrome110", "firefox115", "safari16.4"],
    metafile: true,
    logLevel: "warning",
    plugins: [excludeNodeModulesPlugin],
  });

  let page = await readFile(`${source}/index.html`, "utf8");
  for (const [path, { entryPoint, imports, inputs }] of Object.entries(metafile.outputs)) {
    const externalImport = imports.find(({ external }) => external);
    if (externalImport)
      throw new Error(`The explorer cannot load ${externalImport.path} in a browser.`);
    const name = path.endsWith(".svg") ? Object.keys(inputs)[0] : entryPoint;
    if (name) page = page.replace(`"./${parse(name).base}"`, `"/assets/${basename(path)}"`);
    if (/\.(js|css)$/.test(path)) await writeFile(`${path}.gz`, gzipSync(await readFile(path)));
  }
  await writeFile(join(outputDirectory, "index.html"), page);
  await copyFile(
    "node_modules/@fontsource-variable/inter/LICENSE",
    join(outputDirectory, "assets/inter-licence.txt"),
  );
}
