// Brings a checkout up to date. Plain JavaScript, since it runs before anything is installed.
import { execSync } from "node:child_process";
import console from "node:console";
import { statSync } from "node:fs";
import process from "node:process";

if (Number.parseInt(process.versions.node) < 26) {
  console.error(`metafactor requires Node.js 26 or later. This is ${process.version}.`);
  process.exit(1);
}

// As the `prepare` of a global install, it must still install into the checkout.
delete process.env.npm_config_global;
delete process.env.npm_config_location;

const getModifiedTime = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const isInstalled =
  getModifiedTime("node_modules/.package-lock.json") >= getModifiedTime("package-lock.json");

// No package needs its install script.
const install = "npm install --include=dev --ignore-scripts --no-save --no-audit --no-fund";
if (!isInstalled) execSync(install, { stdio: "inherit" });
execSync("npm run build", { stdio: "inherit" });
