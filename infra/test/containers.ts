import { chmodSync, chownSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findExecutable, reserveFreePorts, startPostgres, startProcess } from "@metafactor/stack";
import { expect } from "vitest";

/**
 * Runs containers as local processes. Only addresses and paths are rewritten: each port maps to a
 * free loopback port, each mount to a directory, and `/app` to the image's directory. Under root
 * the processes run as the image's user, who can write only to their mounts.
 *
 * A container is `{ name, image, command, args, env, ports, mounts, files }`. `route(from, host,
 * port)` returns the container and port to which an address resolves.
 */
export async function createContainerHost(containers, route, image, parent) {
  const directory = mkdtempSync(join(parent, "containers-"));
  chmodSync(directory, 0o711);
  const portKeys = containers.flatMap(({ name, ports }) => ports.map((port) => `${name}:${port}`));
  const hostPorts = await reserveFreePorts(portKeys.length);
  const getHostPort = (name, port) =>
    hostPorts[portKeys.indexOf(`${name}:${port}`)] ?? expect.fail(`${name} has no port ${port}.`);
  const user = process.getuid() === 0 ? { uid: image.user, gid: image.user } : undefined;
  const started = [];

  /**
   * Rewrites the addresses in `text` as seen from `from`: a container name, or any source that
   * `route` accepts.
   */
  const rewriteAddresses = (from, text) =>
    text.replaceAll(/([\w.-]+):(\d+)(?![\w-])/g, (match, host, port) => {
      if (host === "localhost") return match;
      const isLocal = ["0.0.0.0", "127.0.0.1"].includes(host);
      return `localhost:${isLocal ? getHostPort(from, port) : getHostPort(...route(from, host, Number(port)))}`;
    });

  function spawn(container) {
    const { name, env, mounts, files = {} } = container;
    const getHostPath = (path) => join(directory, name, path);
    if (container.image.startsWith("postgres:")) {
      expect(env).toMatchObject({ POSTGRES_USER: "metafactor", POSTGRES_DB: "postgres" });
      const secret = env.POSTGRES_PASSWORD;
      return startPostgres({ directory: getHostPath("."), port: getHostPort(name, 5432), secret });
    }
    const toLocalPaths = (text) =>
      rewriteAddresses(name, text)
        .replace(/^0\.0\.0\.0$/, "127.0.0.1")
        .replaceAll(/(?<=^|")\/[\w./-]+/g, (path) => {
          if (path.startsWith("/app/")) return join(image.root, path);
          const isMounted = mounts.some((mount) => `${path}/`.startsWith(`${mount}/`));
          return isMounted ? getHostPath(path) : expect.fail(`${name} has no volume at ${path}.`);
        });
    for (const mount of mounts.filter((path) => !(path in files))) {
      mkdirSync(getHostPath(mount), { recursive: true });
      if (user) chownSync(getHostPath(mount), user.uid, user.gid);
    }
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(getHostPath(path)), { recursive: true });
      writeFileSync(getHostPath(path), toLocalPaths(content).replace("localhost", "127.0.0.1"));
    }
    const variables = Object.entries({
      ...image.env,
      TMPDIR: mounts.includes("/tmp") ? "/tmp" : "",
      ...env,
    }).map(([key, value]) => {
      if (value.startsWith("-----BEGIN")) return [key, value];
      return [key, key.endsWith("_PORT") ? getHostPort(name, value) : toLocalPaths(value)];
    });
    const isNats = container.image.startsWith("nats:");
    const [program, ...args] = [
      ...(container.command ?? (isNats ? ["nats-server"] : image.entrypoint)),
      ...(container.args ?? []),
    ];
    if (!isNats) expect(image.ports).toEqual(expect.arrayContaining(container.ports));
    return startProcess(
      program === "node" ? process.execPath : findExecutable(program),
      args.map(toLocalPaths),
      {
        name,
        ...user,
        cwd: join(image.root, image.workdir),
        env: Object.fromEntries(variables),
        readyLine: /"msg":"Ready"|Server is ready/,
      },
    );
  }

  return {
    getHostPort,
    rewriteAddresses,
    async start(name) {
      const program = await spawn(containers.find((container) => container.name === name));
      started.unshift({ name, program });
      await program.ready;
      return program;
    },
    stop: () =>
      Promise.all(
        started.map(({ name, program }) =>
          program.stop(name === "postgres" ? "SIGQUIT" : "SIGKILL"),
        ),
      ),
  };
}
