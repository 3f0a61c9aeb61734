import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { createInputError } from "@metafactor/errors";
import { checkFileSize, readChunks } from "./bytes";
import { createLimitError, type InputLimits } from "../limits";
import type { DataFile, TextSource } from "../types";
import { rejectUnsupportedFormat } from "../unsupported-formats";

/** A decoder for text that starts with `head`: UTF-8, unless a byte-order mark states otherwise. */
export function createTextDecoder(head: Uint8Array): TextDecoder {
  return new TextDecoder(getBOMEncoding(head) ?? "utf-8");
}

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let index = text.indexOf("\n"); index >= 0; index = text.indexOf("\n", index + 1)) count++;
  return count;
}

/**
 * Yields the text of `file` in chunks, with every line terminated by a line feed. `lenient` accepts
 * invalid UTF-8, which archives and instruments leave in free-text fields.
 */
export async function* readText(
  file: DataFile,
  limits: InputLimits,
  lenient = false,
): AsyncGenerator<string> {
  const { name } = file;
  checkFileSize(file, limits, "bytes");
  let decoder: TextDecoder | undefined;
  let [size, line, lineLength] = [0, 1, 0];
  let isAfterCarriageReturn = false;

  function normalizeChunk(decoded: string): string {
    const remainder =
      isAfterCarriageReturn && decoded.startsWith("\n") ? decoded.slice(1) : decoded;
    isAfterCarriageReturn = decoded.endsWith("\r");
    const text = remainder.replace(/\r\n?/g, "\n");
    const invalidOffset = [text.indexOf("\0"), lenient ? -1 : text.indexOf("\uFFFD")].find(
      (index) => index >= 0,
    );
    if (invalidOffset !== undefined) {
      throw createInputError({
        file: name,
        line: line + countLineBreaks(text.slice(0, invalidOffset)),
        message: "This is not UTF-8 text.",
        remedy: 'Save it as TSV or CSV in UTF-8 (in Excel, "CSV UTF-8").',
      });
    }
    const firstNewline = text.indexOf("\n");
    lineLength += firstNewline < 0 ? text.length : firstNewline;
    if (lineLength > limits.lineLength) throw createLimitError(limits, "lineLength", name, line);
    if (firstNewline >= 0) lineLength = text.length - text.lastIndexOf("\n") - 1;
    line += countLineBreaks(text);
    if (line > limits.lines + 1) throw createLimitError(limits, "lines", name, limits.lines + 1);
    return text;
  }

  for await (const chunk of readChunks(file, () => line)) {
    if (!decoder) rejectUnsupportedFormat(name, chunk);
    decoder ??= createTextDecoder(chunk);
    size += chunk.length;
    if (size > limits.bytes) throw createLimitError(limits, "bytes", name, line);
    yield normalizeChunk(decoder.decode(chunk, { stream: true }));
  }
  normalizeChunk(decoder?.decode() ?? "");
  if (lineLength > 0) yield normalizeChunk("\n");
}

export function createTextSource(file: DataFile, limits: InputLimits, lenient = false): TextSource {
  return { name: file.name, text: readText(file, limits, lenient) };
}

export type LineHandler = (generateText: string, line: number) => void;

export async function readLines(source: TextSource, handle: LineHandler): Promise<void> {
  await consumeLines(source, (text, line) => {
    handle(text, line);
    return true;
  });
}

/**
 * Reads an archive or instrument format leniently. These have one line per value, so `limits.lines`
 * does not apply.
 */
export function forEachLine(
  file: DataFile,
  limits: InputLimits,
  handle: LineHandler,
): Promise<void> {
  return readLines(createTextSource(file, { ...limits, lines: Infinity }, true), handle);
}

/** Prepends `header` to `source`, for formats that have no standard header row. */
export function prependHeader(source: TextSource, header: string[], delimiter: string): TextSource {
  async function* text() {
    yield `${header.join(delimiter)}\n`;
    yield* source.text;
  }
  return { name: source.name, text: text(), firstLine: (source.firstLine ?? 1) - 1, delimiter };
}

/** Passes lines to `consume` until it returns false, and returns the source from that line on. */
export async function consumeLines(
  source: TextSource,
  consume: (text: string, line: number) => boolean,
): Promise<TextSource> {
  const chunks = (async function* () {
    yield* source.text;
  })();
  let [pending, line] = ["", source.firstLine ?? 1];
  try {
    for (let next = await chunks.next(); !next.done; next = await chunks.next()) {
      pending += next.value;
      if (!next.value.includes("\n")) continue;
      let start = 0;
      for (let end; (end = pending.indexOf("\n", start)) >= 0; start = end + 1, line++) {
        if (consume(pending.slice(start, end), line)) continue;
        const text = (async function* () {
          try {
            yield pending.slice(start);
            yield* chunks;
          } finally {
            await chunks.return();
          }
        })();
        return { ...source, text, firstLine: line };
      }
      pending = pending.slice(start);
    }
  } catch (error) {
    await chunks.return();
    throw error;
  }
  return { ...source, text: [], firstLine: line };
}

/** Closes the underlying stream without reading the remaining text. */
export async function closeTextSource({ text }: TextSource): Promise<void> {
  for await (const chunk of text) if (chunk) break;
}

/** Copies `text`. A V8 substring can retain its parent string, and ids outlive the file's text. */
export function copyString(text: string): string {
  return text.length < 13 ? text : structuredClone(text);
}
