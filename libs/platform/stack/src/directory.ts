import { randomBytes } from "node:crypto";
import { constants, existsSync, readdirSync } from "node:fs";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInputError } from "@metafactor/errors";

/** Initializes a stack directory. Throws if it is not a stack's and contains other files. */
export async function prepareStackDirectory(directory: string): Promise<void> {
  const marker = join(directory, "metafactor-stack");
  // Mode 711 lets Postgres traverse it when it runs as another user. The contents are private.
  await mkdir(directory, { recursive: true, mode: 0o711 });
  if (!existsSync(marker) && readdirSync(directory).length > 0) {
    const message = "The directory is not empty, and does not belong to a stack.";
    throw createInputError({ file: directory, message, remedy: "Use a new or empty directory." });
  }
  await writeFile(marker, "");
  // Overwritten in place: if a full disk left it empty, git would list the secrets.
  await writeFile(join(directory, ".gitignore"), "*\n", {
    flag: constants.O_WRONLY | constants.O_CREAT,
  });
  for (const name of ["secrets", "logs"]) {
    await mkdir(join(directory, name), { recursive: true, mode: 0o700 });
  }
}

/**
 * Creates the secrets. The Postgres password is kept, but tokens are regenerated at each start,
 * since another process that bound the port in between may have received the old ones.
 */
export async function createSecrets(directory: string): Promise<Record<string, string>> {
  const secrets: Record<string, string> = {};
  for (const name of ["postgres", "nats", "read", "write", "worker"]) {
    const file = join(directory, name);
    if (name !== "postgres" || !existsSync(file)) {
      // A failed write must not leave an empty password for the next start to use.
      await writeFile(`${file}.tmp`, randomBytes(24).toString("hex"), { mode: 0o600, flush: true });
      await rename(`${file}.tmp`, file);
    }
    secrets[name] = (await readFile(file, "utf8")).trim();
  }
  return secrets;
}
