import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { chown, mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { MetafactorError } from "@metafactor/errors";
import { createWriteError } from "./disk";
import { findExecutable, type ManagedProcess, startProcess } from "./process";

export interface ServerOptions {
  /** The server's data directory, which is created if it is missing. */
  directory: string;
  port: number;
  secret: string;
  onLine?: (line: string) => void;
}

function requireProgram(name: string): string {
  const path = findExecutable(name);
  if (path) return path;
  const remedy = "Install it: `apt-get install postgresql nats-server`, or the same with `brew`.";
  throw new MetafactorError("unavailable", [{ message: `${name} was not found.`, remedy }]);
}

export function buildPostgresUrl({ port, secret }: Pick<ServerOptions, "port" | "secret">): string {
  return `postgresql://metafactor:${secret}@127.0.0.1:${port}/postgres`;
}

/**
 * Starts Postgres on loopback, with a password. It cannot run as root, so root runs it as `nobody`.
 */
export async function startPostgres(options: ServerOptions): Promise<ManagedProcess> {
  const { directory, port, secret, onLine } = options;
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;
  const spawnOptions = { ...user, cwd: "/", env: { PATH: process.env.PATH, LC_ALL: "C" } };
  const [data, temporaryData, password] = ["data", "new", "password"].map((name) =>
    join(directory, name),
  );
  const postgres = requireProgram("postgres");

  if (!existsSync(data)) {
    await mkdir(directory, { recursive: true, mode: 0o700 });
    await rm(temporaryData, { recursive: true, force: true });
    await writeFile(password, secret, { mode: 0o600 });
    if (user)
      await Promise.all([directory, password].map((path) => chown(path, user.uid, user.gid)));
    const args = ["-U", "metafactor", "-E", "UTF8", "-A", "scram-sha-256"];
    const initdb = requireProgram("initdb");
    await promisify(execFile)(
      initdb,
      [...args, "--pwfile", password, temporaryData],
      spawnOptions,
    ).catch(({ stderr }: { stderr: string }) => {
      const diskError = /No space left on device|Disk quota exceeded/.exec(stderr);
      if (diskError) throw createWriteError(directory, diskError[0]);
      const message = `The database could not be created (${stderr.trim()}).`;
      const remedy =
        user && "Run as a non-root user, or in a directory that other users can traverse.";
      throw new MetafactorError("unavailable", [{ file: directory, message, remedy }]);
    });
    await rm(password);
    await rename(temporaryData, data);
  }
  // Statements and their parameters are never logged, since they contain patient data.
  const loggingArgs = ["-c", "log_min_error_statement=panic", "-c", "log_error_verbosity=terse"];
  const locationArgs = ["-D", data, "-h", "127.0.0.1", "-p", String(port), "-k", ""];
  // A recycled WAL segment would keep the rows of deleted runs.
  return startProcess(postgres, [...locationArgs, ...loggingArgs, "-c", "wal_recycle=off"], {
    ...spawnOptions,
    name: "Postgres",
    readyLine: /ready to accept connections/,
    stopSignal: "SIGINT",
    onLine,
  });
}

/**
 * Starts NATS with JetStream on loopback. `secret` is its token, unless `settings` overrides that.
 */
export async function startNats(
  { directory, port, secret, onLine }: ServerOptions,
  settings: object = { authorization: { token: secret } },
): Promise<ManagedProcess> {
  const path = join(directory, "nats.conf");
  const config = { listen: `127.0.0.1:${port}`, jetstream: { store_dir: directory }, ...settings };
  await mkdir(directory, { recursive: true, mode: 0o700 });
  await writeFile(path, JSON.stringify(config, null, 2), { mode: 0o600 });
  const options = { name: "NATS", readyLine: /Server is ready/, onLine };
  return startProcess(requireProgram("nats-server"), ["-c", path], options);
}

/**
 * Starts a bundled service, which exits with this process. Keys of `settings` omit `METAFACTOR_`.
 */
export function startService(
  entry: URL,
  settings: Record<string, string | number | undefined>,
  onLine?: (line: string) => void,
): ManagedProcess {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("METAFACTOR_"));
  const variables = Object.entries(settings).map(([name, value]) => [
    name.startsWith("OTEL_") ? name : `METAFACTOR_${name}`,
    value?.toString(),
  ]);
  return startProcess(process.execPath, [fileURLToPath(entry)], {
    env: Object.fromEntries([...inherited, ...variables]) as NodeJS.ProcessEnv,
    stdio: ["ignore", "pipe", "pipe", "ipc"],
    name: entry.pathname.replace(/.*\/(.*)\.js$/, "The $1 service"),
    readyLine: /"msg":"Ready"/,
    onLine,
  });
}
