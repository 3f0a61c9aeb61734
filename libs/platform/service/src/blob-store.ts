import { mkdir, readdir, rm, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { TransientError } from "@metafactor/api";
import {
  createFileBlobStore,
  type ManagedBlobStore,
  S3PermanentError,
  createS3BlobStore,
} from "@metafactor/blobs";
import { createInputError, MetafactorError } from "@metafactor/errors";
import type { Logger } from "@metafactor/queue";
import { z } from "zod";
import { type Environment, readSettings, textSchema } from "./config";
import { waitForDependency } from "./connect";

const bucketUrlSchema = z
  .url({ protocol: /^https?$/ })
  .refine((url) => !url.includes("@"), "Set credentials in separate variables, not in the URL");

const S3_SETTINGS_SHAPE = {
  S3_PREFIX: textSchema.regex(/^[\w./-]*$/, "Use letters, digits and -._/").default("blobs/"),
  S3_REGION: textSchema.default("us-east-1"),
  S3_ACCESS_KEY_ID: textSchema,
  S3_SECRET_ACCESS_KEY: textSchema,
  S3_SESSION_TOKEN: textSchema.optional(),
};

/** Opens the blob store, a volume or an S3 bucket, that all gateways of a deployment share. */
export async function openBlobStore(
  environment: Environment,
  log: Logger,
): Promise<ManagedBlobStore> {
  const { DATA_DIR: dataDirectory, S3_BUCKET_URL: bucket } = readSettings(
    { DATA_DIR: textSchema, S3_BUCKET_URL: bucketUrlSchema.optional() },
    environment,
  );
  const scratch = await prepareScratch(dataDirectory);
  if (bucket) {
    const settings = readSettings(S3_SETTINGS_SHAPE, environment);
    const store = createS3BlobStore({
      bucket,
      prefix: settings.S3_PREFIX,
      region: settings.S3_REGION,
      accessKeyId: settings.S3_ACCESS_KEY_ID,
      secretAccessKey: settings.S3_SECRET_ACCESS_KEY,
      sessionToken: settings.S3_SESSION_TOKEN,
      scratch,
    });
    await waitForDependency("S3", log, () =>
      store.check().catch((error: unknown) => {
        if (error instanceof S3PermanentError) throw createInputError(...error.problems);
        throw error instanceof MetafactorError
          ? new TransientError(error.problems[0].message)
          : error;
      }),
    );
    return store;
  }
  return createFileBlobStore({
    directory: resolve(dataDirectory, "blobs"),
    scratch,
    durable: true,
  });
}

const HOUR_MS = 60 * 60 * 1000;

async function prepareScratch(dataDirectory: string): Promise<string> {
  const scratch = resolve(dataDirectory, "scratch");
  await mkdir(scratch, { recursive: true, mode: 0o700 }).catch((error: Error) => {
    throw createInputError({
      message: `METAFACTOR_DATA_DIR cannot be written (${error.message}).`,
    });
  });
  await clearScratch(scratch);
  // Repeats hourly, because after an immediate restart the leftover files are too recent to delete.
  setInterval(() => void clearScratch(scratch).catch(() => {}), HOUR_MS).unref();
  return scratch;
}

/** Deletes partial uploads older than an hour. A newer file may be another gateway's upload. */
async function clearScratch(scratch: string): Promise<void> {
  const cutoffTime = Date.now() - HOUR_MS;
  for (const name of (await readdir(scratch)).filter((name) => /^[0-9a-f-]{36}$/.test(name))) {
    const stats = await stat(join(scratch, name)).catch(() => undefined);
    if (stats?.isFile() && stats.mtimeMs < cutoffTime)
      await rm(join(scratch, name), { force: true });
  }
}
