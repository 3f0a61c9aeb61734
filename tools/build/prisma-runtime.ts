// Bundles Prisma's runtime into one module. As a package, it takes Node over a second to import.
import { readdir, readFile, writeFile } from "node:fs/promises";
import { build, type Metafile } from "esbuild";
import { NODE_BUNDLE_OPTIONS } from "./bundle-options";

const EXPORTS = `export { default as postgres } from "@prisma/orm-postgres/runtime";
export { contractFromJson } from "@prisma/orm-postgres/static";
`;

/** Writes prisma-runtime.js and its type declarations into `directory`. */
export async function bundlePrismaRuntime(directory: string): Promise<void> {
  const { metafile, outputFiles } = await build({
    ...NODE_BUNDLE_OPTIONS,
    stdin: { contents: EXPORTS, resolveDir: "." },
    external: ["pg", "pg-cursor"],
    alias: { arktype: "./tools/build/arktype-passthrough.ts" },
    legalComments: "none",
  });
  const code = `${await formatLicenseComment(metafile)}\n${outputFiles[0].text}`;
  await writeFile(`${directory}/prisma-runtime.js`, code);
  await writeFile(`${directory}/prisma-runtime.d.ts`, EXPORTS);
}

/** The licenses of the bundled packages, as a comment that esbuild preserves in `dist/`. */
async function formatLicenseComment({ outputs }: Metafile): Promise<string> {
  const directories = Object.keys(Object.values(outputs)[0].inputs).flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const notices = [];
  for (const directory of new Set(directories)) {
    const manifest = await readFile(`${directory}/package.json`, "utf8");
    const { name, version, license } = JSON.parse(manifest) as Record<string, string>;
    notices.push(`${name} ${version} (${license})`);
    for (const file of await readdir(directory)) {
      if (/^(licen[cs]e|notice)/i.test(file)) {
        notices.push(await readFile(`${directory}/${file}`, "utf8"));
      }
    }
  }
  return `/*!\n${notices.join("\n\n").replaceAll("*/", "* /")}\n*/`;
}
