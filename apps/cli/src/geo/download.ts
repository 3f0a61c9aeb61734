import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { MetafactorError } from "@metafactor/errors";
import { INPUT_LIMITS, createLimitError } from "@metafactor/formats";
import envPaths from "env-paths";
import pRetry, { AbortError } from "p-retry";

const GEO_URL = "https://ftp.ncbi.nlm.nih.gov/geo";
const RETRIES = 4;
/** In milliseconds. */
const DELAYS_MS = { firstRetry: 500, idle: 60_000, progress: 2000 };
/** The maximum size of one uploaded file. */
const MAX_DOWNLOAD_BYTES = 2_000_000_000;

export interface DownloadOptions {
  signal?: AbortSignal;
  /** A marker line at which to truncate a gzipped file. The remainder is not downloaded. */
  until?: string;
}

/**
 * Downloads `path` under GEO's root unless it is cached. Returns the local path, or undefined on a
 * 404.
 */
export async function downloadGeoFile(
  path: string,
  options: DownloadOptions,
): Promise<string | undefined> {
  const root = (process.env.METAFACTOR_GEO_URL || GEO_URL).replace(/\/$/, "");
  const cache = process.env.METAFACTOR_CACHE || envPaths("metafactor", { suffix: "" }).cache;
  const file = join(
    cache,
    "geo",
    encodeURIComponent(new URL(root).host),
    path.replace(/\/$/, "/index.html"),
  );
  if (existsSync(file)) return file;
  await mkdir(dirname(file), { recursive: true });
  const partial = `${file}.${randomUUID()}.part`;
  try {
    const exists = await pRetry(() => attemptDownload(`${root}/${path}`, partial, options), {
      retries: RETRIES,
      minTimeout: DELAYS_MS.firstRetry,
      signal: options.signal,
      onFailedAttempt({ error, retriesLeft }) {
        if (retriesLeft > 0 && !options.signal?.aborted)
          console.error(`GEO: ${path}: ${error.message}; trying again`);
      },
    });
    if (!exists) return undefined;
    await rename(partial, file);
    return file;
  } catch (error) {
    options.signal?.throwIfAborted();
    if (error instanceof MetafactorError) throw error;
    const message = `${root}/${path} could not be downloaded: ${(error as Error).message}.`;
    const remedy = "Try again later, or download the series yourself and give it as `expression`.";
    throw new MetafactorError("unavailable", [{ message, remedy }], { cause: error });
  } finally {
    await rm(partial, { force: true });
  }
}

async function attemptDownload(
  url: string,
  file: string,
  { signal, until }: DownloadOptions,
): Promise<boolean> {
  const controller = new AbortController();
  const idleTimer = setTimeout(
    () => controller.abort(new Error("the connection timed out")),
    DELAYS_MS.idle,
  );
  try {
    const response = await fetch(url, {
      signal: AbortSignal.any([controller.signal, ...(signal ? [signal] : [])]),
      headers: { "accept-encoding": "identity" },
    });
    const { status, body } = response;
    if (status === 404) return false;
    if (!response.ok || !body) throw new Error(`the server returned status ${status}`);
    const source = reportProgress(url, response, () => idleTimer.refresh());
    if (until) await writeUntilMarker(source, until, file);
    else await pipeline(source, createWriteStream(file));
    // Validates the gzip data, so that a proxy's HTML page or a truncated file is never cached.
    if (url.endsWith(".gz"))
      await pipeline(createReadStream(file), createGunzip(), createSizeLimiter(url));
    return true;
  } catch (error) {
    if (error instanceof MetafactorError) throw new AbortError(error);
    // p-retry does not retry most TypeErrors, which is how fetch reports a broken connection.
    const { cause = error } = error as Error;
    throw new Error((cause as Error).message, { cause: error });
  } finally {
    clearTimeout(idleTimer);
    controller.abort();
  }
}

async function* reportProgress(
  url: string,
  response: Response,
  onChunk: () => void,
): AsyncGenerator<Uint8Array> {
  const name = url.split("/").at(-1);
  const total = Number(response.headers.get("content-length"));
  const formatMegabytes = (bytes: number) => (bytes / 1e6).toFixed(1);
  let [size, lastReportTime] = [0, -Infinity];
  for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
    onChunk();
    size += chunk.length;
    if (size > MAX_DOWNLOAD_BYTES)
      throw createLimitError({ ...INPUT_LIMITS, bytes: MAX_DOWNLOAD_BYTES }, "bytes", url);
    if (name && (size === total || performance.now() - lastReportTime > DELAYS_MS.progress)) {
      console.error(
        `GEO: ${name}: ${formatMegabytes(size)}${total ? ` of ${formatMegabytes(total)}` : ""} MB`,
      );
      lastReportTime = performance.now();
    }
    yield chunk;
  }
}

function createSizeLimiter(url: string) {
  return async (text: AsyncIterable<Buffer>) => {
    let size = 0;
    for await (const chunk of text)
      if ((size += chunk.length) > INPUT_LIMITS.bytes)
        throw createLimitError(INPUT_LIMITS, "bytes", url);
  };
}

async function writeUntilMarker(
  source: AsyncIterable<Uint8Array>,
  line: string,
  file: string,
): Promise<void> {
  async function* truncate(): AsyncGenerator<Buffer, void, void> {
    let [tail, size] = ["", 0];
    for await (const chunk of Readable.from(source).compose(
      createGunzip(),
    ) as AsyncIterable<Buffer>) {
      const index = (tail + chunk.toString("latin1")).indexOf(line);
      if (index >= 0) return yield chunk.subarray(0, index - tail.length + line.length);
      if ((size += chunk.length) > INPUT_LIMITS.unpacked) return;
      tail = (tail + chunk.toString("latin1")).slice(-line.length);
      yield chunk;
    }
  }
  await pipeline(truncate(), createGzip(), createWriteStream(file));
}
