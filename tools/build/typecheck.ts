// Type-checks one project's sources and their imports: node tools/build/typecheck.ts PROJECT_ROOT
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

const projectRoot = process.argv[2];
const configPath = `.nx/typecheck/${projectRoot.replaceAll("/", "-")}.json`;
const config = {
  extends: "../../tsconfig.json",
  // With `files`, a project that has only tests, which tsconfig.json excludes, is not an error.
  files: [],
  include: [`../../${projectRoot}`, "../../libs/*/formats/src/**/*.d.ts"],
};
mkdirSync(dirname(configPath), { recursive: true });
writeFileSync(configPath, JSON.stringify(config));

const command = ["node_modules/typescript-native/bin/tsc", "--project", configPath];
process.exitCode = spawnSync(process.execPath, command, { stdio: "inherit" }).status ?? 1;
