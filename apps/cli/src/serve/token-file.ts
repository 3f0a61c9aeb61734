import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** Writes `token` to a file with mode 600, in `workspace` or else in a temporary directory. */
export async function writeTokenFile(token: string, port: number, workspace?: string) {
  const directory = workspace ?? (await mkdtemp(join(tmpdir(), "metafactor-")));
  const path = resolve(directory, `serve-${port}.token`);
  // A file left by a killed server may have different permissions.
  await rm(path, { force: true });
  await writeFile(path, `${token}\n`, { mode: 0o600, flag: "wx" });
  return { path, remove: () => rm(workspace ? path : directory, { recursive: true, force: true }) };
}
