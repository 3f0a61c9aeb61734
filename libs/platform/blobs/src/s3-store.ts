import { randomUUID } from "node:crypto";
import { openAsBlob } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { MetafactorError } from "@metafactor/errors";
import { AwsClient } from "aws4fetch";
import pRetry, { type Options } from "p-retry";
import { checkHash, isHash, createMissingBlobError, type ManagedBlobStore } from "./blob-store";
import { wrapWriteError } from "./file-store";
import { deleteIfCorrupt } from "./verify";

export interface S3Options {
  /** The bucket's URL, such as `https://NAME.s3.REGION.amazonaws.com` or `http://HOST/NAME`. */
  bucket: string;
  /** The prefix of every object key. */
  prefix: string;
  region: string;
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
  /**
   * The directory in which uploads are buffered, since S3 requires the content length in advance.
   */
  scratch: string;
  keysPerPage?: number;
}

/** Five attempts within about 7.5 seconds. */
const RETRY_OPTIONS: Options = {
  retries: 4,
  minTimeout: 500,
  shouldRetry: ({ error }) => !(error instanceof S3PermanentError),
};

/** An error response from S3 that a retry would not change. */
export class S3PermanentError extends MetafactorError {}

/**
 * Stores one object per blob in an existing bucket. `check` throws unless the bucket can be listed.
 */
export function createS3BlobStore(
  options: S3Options,
): ManagedBlobStore & { check(): Promise<void> } {
  const { prefix, scratch, keysPerPage = 1000 } = options;
  const bucket = options.bucket.replace(/\/+$/, "");
  const signer = new AwsClient({ ...options, service: "s3" });
  const getObjectPath = (hash: string) =>
    `/${prefix.split("/").map(encodeURIComponent).join("/")}${checkHash(hash)}`;

  function createS3Error(
    reason: string,
    cause?: unknown,
    ErrorClass = MetafactorError,
  ): MetafactorError {
    const message = `The matrix store on S3 failed (${reason}).`;
    const remedy = "Check the bucket, its credentials and its quota, then run the command again.";
    return new ErrorClass("unavailable", [{ message, remedy }], { cause });
  }

  /** Returns undefined if the key does not exist. Network errors, 429 and 5xx are retried. */
  function send(method: string, path: string, body?: Blob): Promise<Response | undefined> {
    const throwNetworkError = (cause: Error): never => {
      throw createS3Error(String((cause.cause as Error | undefined) ?? cause), cause);
    };
    return pRetry(async () => {
      const { url, headers } = await signer.sign(bucket + path, { method });
      const request = { method, headers, body, redirect: "error" as const };
      const response = await fetch(url, request).catch(throwNetworkError);
      if (response.ok) return response;
      const { status } = response;
      const code = /<Code>(\w+)</.exec(await response.text().catch(throwNetworkError))?.[1] ?? "";
      if (status === 404 && ["", "NoSuchKey"].includes(code) && !body) return undefined;
      const ErrorClass = status < 500 && status !== 429 ? S3PermanentError : undefined;
      throw createS3Error(`${status} ${code}`.trim(), undefined, ErrorClass);
    }, RETRY_OPTIONS);
  }

  async function listPage(query: Record<string, string>): Promise<string> {
    const search = new URLSearchParams({ "list-type": "2", prefix, ...query });
    const response = await send("GET", `/?${search.toString()}`);
    if (!response) throw createS3Error("there is no such bucket", undefined, S3PermanentError);
    return response.text();
  }

  const store = {
    check: async () => void (await listPage({ "max-keys": "1" })),
    has: async (hash: string) => (await send("HEAD", getObjectPath(hash))) !== undefined,

    async *read(hash: string) {
      const response = await send("GET", getObjectPath(hash));
      if (!response) throw createMissingBlobError(hash);
      try {
        yield* response.body as unknown as AsyncIterable<Uint8Array>;
      } catch (cause) {
        throw createS3Error("a download was interrupted", cause);
      }
    },

    async write(hash, chunks) {
      const key = getObjectPath(hash);
      const temporaryPath = join(scratch, randomUUID());
      try {
        await writeFile(temporaryPath, chunks, { mode: 0o600 });
        await (await send("PUT", key, await openAsBlob(temporaryPath)))?.arrayBuffer();
      } catch (cause) {
        throw wrapWriteError(cause, scratch);
      } finally {
        await rm(temporaryPath, { force: true });
      }
    },

    deleteIfCorrupt: (hash: string): Promise<void> => deleteIfCorrupt(store, hash),

    async remove(hash: string) {
      const response = await send("HEAD", getObjectPath(hash));
      if (!response) return undefined;
      await send("DELETE", getObjectPath(hash));
      return Number(response.headers.get("content-length"));
    },

    async *list() {
      const readXmlField = (xml: string, name: string) =>
        new RegExp(`<${name}>(.*?)</`).exec(xml)?.[1];
      for (let query = {}; ;) {
        const page = await listPage({ delimiter: "/", "max-keys": `${keysPerPage}`, ...query });
        for (const entry of page.split("<Contents>").slice(1)) {
          const hash = readXmlField(entry, "Key")!.slice(prefix.length);
          if (isHash(hash)) yield { hash, written: new Date(readXmlField(entry, "LastModified")!) };
        }
        if (readXmlField(page, "IsTruncated") !== "true") return;
        query = { "continuation-token": readXmlField(page, "NextContinuationToken") };
      }
    },
  } satisfies ReturnType<typeof createS3BlobStore>;
  return store;
}
