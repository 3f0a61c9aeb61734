import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { PeerProgram } from "../benchmark";

/**
 * Calls `callback` with the peer's program path. Logs and returns undefined if `variable` is unset.
 */
export async function withPeer<T>(
  { name, variable }: PeerProgram,
  callback: (program: string) => Promise<T>,
): Promise<T | undefined> {
  const program = process.env[variable];
  if (program) return callback(program.includes("/") ? resolve(program) : program);
  console.error(`${name} is absent: set ${variable} to its path.`);
  return undefined;
}

/** Formats `rows` as tab-separated numbers without a header, the input format of BFRM and SSS. */
export function formatNumberLines(rows: Iterable<number>[]): string {
  return rows.map((row) => `${[...row].join("\t")}\n`).join("");
}

export async function readNumberLines(directory: string, file: string): Promise<number[][]> {
  const lines = (await readFile(join(directory, file), "utf8")).trim().split("\n");
  return lines.map((line) => line.trim().split(/\s+/).map(Number));
}

export function formatParameterLines(parameters: Record<string, string | number>): string {
  return Object.entries(parameters)
    .map(([name, value]) => `${name} = ${value}\n`)
    .join("");
}
