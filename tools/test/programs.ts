// External programs that the service tests need. When run directly, installs the missing ones.
import { spawnSync } from "node:child_process";
import { delimiter, join, resolve } from "node:path";
import { findExecutable } from "../../libs/platform/stack/src/process";

const prefix = resolve(import.meta.dirname, "../../node_modules/.cache/programs");
const createAptCommand = (name) => [
  "apt-get",
  "install",
  "-y",
  "-qq",
  "--no-install-recommends",
  name,
];
const createCondaCommand = (...names) => [
  "micromamba",
  "create",
  "-qy",
  "-p",
  join(prefix, names[0]),
  "-c",
  "conda-forge",
  ...names,
];
const kubernetes = createCondaCommand(
  "kubernetes-server",
  "kubernetes-client",
  "kubernetes-helm",
  "etcd",
);

const installCommands = {
  postgres: createAptCommand("postgresql"),
  "nats-server": createAptCommand("nats-server"),
  openssl: createAptCommand("openssl"),
  prlimit: createAptCommand("util-linux"),
  weed: createCondaCommand("seaweedfs"),
  grpcurl: createCondaCommand("grpcurl"),
  "kube-apiserver": kubernetes,
  kubectl: kubernetes,
  helm: kubernetes,
  etcd: kubernetes,
  "docker-compose": createCondaCommand("docker-compose"),
};

// These precede PATH, since the system's kubectl or docker-compose may be outdated.
const binDirectories = ["seaweedfs", "grpcurl", "kubernetes-server", "docker-compose"].map((name) =>
  join(prefix, name, "bin"),
);
process.env.PATH = [...binDirectories, process.env.PATH].join(delimiter);

/**
 * Whether any of `names` is missing, for `describe.skipIf`. Prints how to install it, or throws if
 * CI=true.
 */
export function isProgramMissing(...names) {
  const missing = names.filter((name) => !findExecutable(name));
  for (const name of missing) {
    const message = `These tests need ${name}. Install it with: ${installCommands[name].join(" ")}`;
    if (process.env.CI === "true") throw new Error(message);
    process.stderr.write(`${message}\n`);
  }
  return missing.length > 0;
}

function installMissing() {
  const run = ([program, ...args]) =>
    spawnSync(program, args, {
      stdio: ["ignore", "ignore", "inherit"],
      env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
    });
  let updated;
  for (const [name, command] of Object.entries(installCommands)) {
    if (findExecutable(name)) continue;
    const isApt = command[0] === "apt-get";
    if (findExecutable(command[0]) && (!isApt || process.getuid() === 0)) {
      console.log(`Installing ${name}`);
      if (isApt) updated ??= run(["apt-get", "update", "-qq"]);
      run(command);
    }
    if (!findExecutable(name))
      console.log(`${name} is missing. Install it with: ${command.join(" ")}`);
  }
}

if (process.argv[1] === import.meta.filename) installMissing();
