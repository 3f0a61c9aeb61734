// Entry point of the child process that decodes Parquet pages. Node.js runs this module directly,
// from source or from a bundle, so it imports only packages.

export type DecoderRequest = { columns: string[] } | { bytes: Uint8Array };
export type DecoderResponse =
  | { start: number; end?: number }
  | { cells: unknown[][] }
  | { error: string };

/**
 * This module's URL. It is only imported dynamically, so code splitting gives it a separate file.
 */
export const moduleUrl = new URL(import.meta.url);

/** Requests byte ranges from the parent process, so that the file is not in memory twice. */
async function serveDecoder(byteLength: number): Promise<void> {
  const { parquetMetadataAsync, parquetRead } = await import("hyparquet");
  const { compressors } = await import("hyparquet-compressors");
  const send = (response: DecoderResponse | "ready") => void process.send!(response);
  const pendingSlices: ((buffer: ArrayBuffer) => void)[] = [];
  const file = {
    byteLength,
    slice: (start: number, end?: number) =>
      new Promise<ArrayBuffer>((resolve) => {
        pendingSlices.push(resolve);
        send({ start, end });
      }),
  };
  let metadata: Awaited<ReturnType<typeof parquetMetadataAsync>> | undefined;

  async function decodeColumns(columns: string[]): Promise<void> {
    metadata ??= await parquetMetadataAsync(file);
    const onComplete = (rows: unknown[][]) =>
      send({ cells: columns.map((_, index) => rows.map((row) => row[index])) });
    await parquetRead({ file, metadata, compressors, columns, onComplete });
  }

  process.on("message", (request: DecoderRequest) => {
    if ("bytes" in request) return pendingSlices.shift()!(new Uint8Array(request.bytes).buffer);
    decodeColumns(request.columns).catch((error: unknown) =>
      send({ error: error instanceof Error ? error.message : String(error) }),
    );
  });
  send("ready");
}

if (import.meta.main && process.send) await serveDecoder(Number(process.argv[2]));
