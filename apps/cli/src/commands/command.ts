import { once } from "node:events";
import { join } from "node:path";
import { parseOptions } from "@metafactor/errors";
import type { Command } from "commander";
import type { z } from "zod";
import { type OutputFile, requireWritableDirectory, writeFiles } from "../files/write-files";
import { type Execution, createInterruptedError } from "../steps/execution";
import { executionOptionsSchema, seedOptionShape, pickSettings } from "../steps/options";
import { escapeControlCharacters } from "../terminal/escape";
import { showProgress } from "../terminal/progress";
import { addFlags } from "./flags";

interface CommonOptions {
  out: string;
  workspace: string;
  server?: string;
  json?: boolean;
  threads?: number;
}

export interface CommandContext<Settings> extends CommonOptions {
  operands: string[];
  /** The parsed flags of the command's schema, with defaults applied. */
  settings: Settings;
  execution: Execution & { signal: AbortSignal; onSubmitted: (runId: string) => void };
  /**
   * Writes `files` into `--out` and returns their paths. Throws rather than overwrite one of
   * `inputs`.
   */
  write: (files: OutputFile[], inputs?: string[]) => Promise<string[]>;
}

export interface CommandOutput {
  lines: string[];
  warnings: string[];
  /** The object that `--json` prints, with `warnings` added. */
  json: object;
}

interface CommandDefinition<Schema extends z.ZodObject> {
  settings: Schema;
  example: string;
  /** The default of `--out`. Unset for a command that writes no files. */
  out?: string;
  /**
   * The common options shown in `--help`. The others are still accepted, so that scripts can pass
   * them.
   */
  uses?: ("threads" | "workspace" | "server")[];
  /** A long-running command prints its own output and returns nothing. */
  action: (call: CommandContext<z.output<Schema>>) => Promise<CommandOutput | void>;
}

/** Adds the common options, progress display, signal handling and output printing to `command`. */
export function defineCommand<Schema extends z.ZodObject>(
  command: Command,
  { settings: schema, example, out, uses = [], action }: CommandDefinition<Schema>,
): void {
  addFlags(command, schema);
  const specificOptionCount = command.options.length;
  addFlags(command, executionOptionsSchema.extend("seed" in schema.shape ? {} : seedOptionShape));
  command
    .option("--workspace <directory>", "The directory that caches finished tasks", ".metafactor")
    .option("--server <address>", "A deployment to use, with the token in METAFACTOR_TOKEN")
    .option("--out <directory>", "The output directory", out);
  const visibleOptions = [...uses, ...(out ? ["out"] : [])];
  for (const option of command.options.slice(specificOptionCount))
    option.hideHelp(!visibleOptions.includes(option.name()));
  command.option("--json", "Print the result as JSON");
  command.addHelpText("after", `\nExample:\n  metafactor ${example}`);

  command.action(async () => {
    const options = command.opts<CommonOptions & z.output<Schema>>();
    if (out) await requireWritableDirectory(options.out);
    if (options.server !== undefined && !uses.includes("server")) {
      printWarning(`\`${command.name()}\` runs on this machine; --server is ignored.`);
    }
    const signal = createInterruptSignal();
    const progress = showProgress();
    // A run on a server outlives this process, so print the id that `status` and `cancel` need.
    const onSubmitted = (id: string) => void (options.server && console.error(`run: ${id}`));
    const commandOutput = await action({
      ...(options as CommonOptions),
      operands: command.args,
      settings: parseOptions(schema, pickSettings(schema, options)),
      execution: { threads: options.threads, onProgress: progress.update, signal, onSubmitted },
      async write(files, inputs) {
        signal.throwIfAborted();
        await writeFiles(options.out, files, inputs);
        return files.map(({ path }) => join(options.out, path));
      },
    }).finally(progress.stop);

    if (!commandOutput) return;
    const { lines, warnings, json } = commandOutput;
    warnings.forEach(printWarning);
    const text = lines.map(escapeControlCharacters).join("\n");
    console.log(options.json ? JSON.stringify({ ...json, warnings }, null, 2) : text);
  });
}

function printWarning(warning: string): void {
  console.error(`warning: ${escapeControlCharacters(warning)}`);
}

/**
 * Aborts on the first SIGINT or SIGTERM, for a graceful shutdown. A second signal terminates the
 * process.
 */
function createInterruptSignal(): AbortSignal {
  const controller = new AbortController();
  const interrupt = () => controller.abort(createInterruptedError());
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  return controller.signal;
}

/** Resolves when `signal` aborts or the process receives SIGHUP. */
export async function waitUntilStopped(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await Promise.race([once(signal, "abort"), once(process, "SIGHUP")]);
}

/**
 * Builds the output of a single-step command: input description, result lines and written files.
 */
export function createStepOutput(
  { description, warnings }: { description: string[]; warnings: string[] },
  files: string[],
  resultLines: string[] = [],
  json: object = {},
): CommandOutput {
  const lines = [...description, ...resultLines, ...files.map((file) => `Wrote ${file}`)];
  return { lines, warnings, json: { ...json, description, files } };
}
