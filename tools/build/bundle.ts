// Bundles applications into dist, by default all of them: npx tsx tools/build/bundle.ts [APP...]
import { chmod, glob, mkdir, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { bundleExplorer } from "./explorer";
import {
  bundleProgram,
  CLI_BUNDLE,
  describeService,
  listServices,
  type BundleDefinition,
} from "./programs";
import { deriveTaskVersions, type TaskVersions } from "./task-versions";

let taskVersions: Promise<TaskVersions> | undefined;

async function writeProgram(program: BundleDefinition): Promise<void> {
  const { files } = await bundleProgram(program, await (taskVersions ??= deriveTaskVersions()));
  for await (const path of glob(`dist/${program.chunkDirectory}/*.js`)) await rm(path);
  for (const { path, contents } of files) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, contents);
  }
}

async function bundleApplication(name: string): Promise<void> {
  if (name === "web") {
    await rm("dist/web", { recursive: true, force: true });
    await bundleExplorer("dist/web");
  } else if (name === "cli") {
    await writeProgram(CLI_BUNDLE);
    await chmod("dist/metafactor.js", 0o755);
  } else await writeProgram(describeService(name));
}

const names = process.argv.slice(2);
if (names.length === 0) {
  await rm("dist", { recursive: true, force: true });
  names.push("cli", "web", ...listServices());
}
await Promise.all(names.map(bundleApplication));
