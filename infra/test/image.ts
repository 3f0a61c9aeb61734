import { exec } from "node:child_process";
import {
  copyFileSync,
  cpSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
} from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { promisify } from "node:util";

const repository = resolve(import.meta.dirname, "../..");
const readLines = (path) =>
  readFileSync(join(repository, path), "utf8")
    .split("\n")
    .filter((line) => /^[^#]/.test(line));

/**
 * Applies .dockerignore, which excludes `*`, includes some top-level names, and excludes some names
 * at any depth.
 */
function isInContext(path) {
  const [first, ...rules] = readLines(".dockerignore");
  if (first !== "*") throw new Error(".dockerignore no longer begins with *.");
  const top = relative(repository, path).split("/")[0];
  return rules.includes(`!${top}`) && !rules.includes(`**/${basename(path)}`);
}

/** Recreates the directory `source` at `target` with hard links, or with copies across file systems. */
function linkDirectory(source, target) {
  mkdirSync(target, { recursive: true });
  for (const entry of readdirSync(source, { withFileTypes: true })) {
    // Caches, and the hidden lockfile that npm overwrites in place.
    if (/^\.(cache|vite.*|package-lock\.json)$/.test(entry.name)) continue;
    const [from, to] = [source, target].map((directory) => join(directory, entry.name));
    try {
      if (entry.isDirectory()) linkDirectory(from, to);
      else if (entry.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
      else linkSync(from, to);
    } catch (error) {
      if (error.code !== "EXDEV") throw error;
      copyFileSync(from, to);
    }
  }
}

/**
 * Executes the Dockerfile with a directory as each stage's root, and returns the last stage. The
 * host's Node replaces the base image. `npm ci` is a dry run, which validates its flags and the
 * lockfile, and the packages come from the checkout, which was installed from the same lockfile.
 */
export async function buildImage(directory) {
  const stages = new Map();
  let stage;
  const inside = (path) => join(stage.root, resolve(stage.workdir, path));
  // Keeps the settings and binaries of the npm that runs the tests out of the build steps.
  const hostEnvironment = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local)|NODE_|VITEST|NX_)/.test(name),
  );
  const PATH = process.env.PATH.replaceAll(/[^:]*node_modules\/\.bin:/g, "");

  const instructions = {
    FROM([, , name = "last"]) {
      stage = { root: join(directory, name), workdir: "/", env: {} };
      stages.set(name, stage);
    },
    WORKDIR: ([path]) => mkdirSync(inside((stage.workdir = path)), { recursive: true }),
    ENV: (pairs) => Object.assign(stage.env, Object.fromEntries(pairs.map((x) => x.split("=")))),
    COPY(args) {
      const from = stages.get(/^--from=(.*)/.exec(args[0])?.[1]);
      const sources = args.filter((argument) => !argument.startsWith("--"));
      const target = sources.pop();
      for (const source of sources) {
        const to = inside(target.endsWith("/") ? join(target, basename(source)) : target);
        const copyOptions = { recursive: true, verbatimSymlinks: true };
        if (from && basename(source) === "node_modules") linkDirectory(join(from.root, source), to);
        else if (from) cpSync(join(from.root, source), to, copyOptions);
        else cpSync(join(repository, source), to, { ...copyOptions, filter: isInContext });
      }
    },
    async RUN(args) {
      const env = { ...Object.fromEntries(hostEnvironment), PATH, ...stage.env };
      const isInstall = args[0] === "npm" && args[1] === "ci";
      const command = (isInstall ? args.toSpliced(2, 0, "--dry-run") : args).join(" ");
      await promisify(exec)(command, { cwd: inside("."), env }).catch((error) => {
        throw new Error(`${error.message}\n${error.stdout}`);
      });
      if (isInstall) linkDirectory(join(repository, "node_modules"), inside("node_modules"));
    },
    USER: ([user]) => (stage.user = Number(user.split(":")[0])),
    EXPOSE: (ports) => (stage.ports = ports.map(Number)),
    ENTRYPOINT: (args) => (stage.entrypoint = JSON.parse(args.join(" "))),
    CMD: (args) => (stage.args = JSON.parse(args.join(" "))),
  };
  for (const line of readLines("infra/Dockerfile")) {
    const [name, ...args] = line.split(" ");
    if (!instructions[name]) throw new Error(`The test cannot execute "${line}".`);
    await instructions[name](args);
  }
  return stage;
}
