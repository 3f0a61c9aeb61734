import { type BlobStore, checkHash, loadValue } from "@metafactor/blobs";
import type { v1 } from "@metafactor/contracts";
import type { Context } from "hono";
import { HttpError } from "./errors";
import { MAX_MESSAGE_BYTES } from "./requests";

/** Sends a run's result file as an attachment, so that browsers do not render or execute it. */
export async function sendFile(
  context: Context,
  blobs: BlobStore,
  { status, files }: v1.GetRunResponse.$Properties,
  path: string,
): Promise<Response> {
  const blob = files?.find((file) => file.path === path)?.blob;
  if (!blob) {
    const message = `The run has no file ${JSON.stringify(path.slice(0, 200))}.`;
    const remedy =
      status?.state === "finished" ? "GetRun lists its files." : "It has not finished.";
    throw new HttpError("not-found", message, remedy);
  }
  const bytes = await loadValue<Uint8Array<ArrayBuffer>>(blobs, { blob });
  const name = path.slice(path.lastIndexOf("/") + 1).replace(/[^\w.-]/g, "_");
  return context.body(bytes, 200, {
    "Content-Type": "application/octet-stream",
    "Content-Disposition": `attachment; filename="${name}"`,
  });
}

/** Sends a small stored value as JSON, such as the data of a signature's figures. */
export async function sendValue(context: Context, blobs: BlobStore, hash: string) {
  async function* read() {
    let bytes = 0;
    for await (const chunk of blobs.read(checkHash(hash))) {
      if ((bytes += chunk.length) > MAX_MESSAGE_BYTES) {
        throw new HttpError("too-large", "The value is too large for JSON.", "Use DownloadBlob.");
      }
      yield chunk;
    }
  }
  const value = await loadValue({ ...blobs, read }, { blob: hash });
  const text = JSON.stringify(value ?? null, (_, part: unknown) =>
    ArrayBuffer.isView(part) ? Array.from(part as Float64Array, Number) : part,
  );
  return context.body(text, 200, { "Content-Type": "application/json" });
}
