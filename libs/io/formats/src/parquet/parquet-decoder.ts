// hyparquet does not validate the lengths in a page, so a corrupt page can make it loop for minutes
// or run out of memory. A child process isolates both failures; a worker thread does not.
import { fork } from "node:child_process";
import { once } from "node:events";
import { createLimitError, type InputLimits } from "../limits";
import type { DecoderResponse } from "./parquet-process";

const HEAP_MEGABYTES = 2048;

/** Returns the cells of each of `columns`. Calls must not overlap. */
export type ColumnDecoder = (columns: string[]) => Promise<unknown[][]>;

export async function withDecoder<T>(
  file: string,
  bytes: Buffer,
  limits: InputLimits,
  callback: (decode: ColumnDecoder) => Promise<T>,
): Promise<T> {
  const { moduleUrl } = await import("./parquet-process");
  const child = fork(moduleUrl, [String(bytes.length)], {
    execArgv: [`--max-old-space-size=${HEAP_MEGABYTES}`],
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    serialization: "advanced",
  });
  const exited = once(child, "exit").then(() => {
    throw new Error("its decoder ran out of memory, or was stopped");
  });

  async function decode(columns: string[]): Promise<unknown[][]> {
    let timer: NodeJS.Timeout | undefined;
    const response = new Promise<unknown[][]>((resolve, reject) => {
      const onTimeout = () => reject(createLimitError(limits, "decoding", file));
      timer = setTimeout(onTimeout, 1000 * limits.decoding);
      child.on("message", (message: DecoderResponse) => {
        if ("cells" in message) resolve(message.cells);
        else if ("error" in message) reject(new Error(message.error));
        else child.send({ bytes: bytes.subarray(message.start, message.end) });
      });
      child.send({ columns });
    });
    try {
      return await Promise.race([response, exited]);
    } finally {
      clearTimeout(timer);
      child.removeAllListeners("message");
    }
  }

  try {
    await Promise.race([once(child, "message"), exited]);
    return await callback(decode);
  } finally {
    child.kill("SIGKILL");
    await exited.catch(() => undefined);
  }
}
