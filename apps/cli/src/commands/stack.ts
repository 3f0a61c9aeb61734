import { DEFAULT_HTTP_PORT, DEFAULT_GRPC_PORT } from "@metafactor/api";
import { startStack } from "@metafactor/stack";
import type { Command } from "commander";
import { z } from "zod";
import { quoteShellArgument } from "../terminal/escape";
import { servicesDirectory } from "../threads/entries";
import { defineCommand, waitUntilStopped } from "./command";

const settings = z.strictObject({
  folder: z
    .string()
    .default(".metafactor-stack")
    .describe("The directory for data, tokens and logs"),
  port: z
    .int()
    .min(1)
    .max(65_535)
    .default(DEFAULT_GRPC_PORT)
    .describe("The gateway's port, on 127.0.0.1"),
  httpPort: z
    .int()
    .min(1)
    .max(65_535)
    .optional()
    .describe(`The explorer's port; ${DEFAULT_HTTP_PORT}, or a free port if --port is given`),
  factorWorkers: z.int().min(1).max(64).default(1).describe("Processes of the factor service"),
});

export function configureCommand(command: Command): void {
  defineCommand(command, {
    settings,
    example: "stack --factor-workers 2 --threads 4",
    uses: ["threads"],
    async action({ settings, threads, execution }) {
      const { folder, port, httpPort, factorWorkers } = settings;
      const stopped = waitUntilStopped(execution.signal);
      const { address, link, tokenFiles, logs, failed, stop } = await startStack({
        directory: folder,
        port,
        threads,
        services: servicesDirectory,
        httpPort: httpPort ?? (port === DEFAULT_GRPC_PORT ? DEFAULT_HTTP_PORT : undefined),
        sizes: { factor: { processes: factorWorkers } },
        onRestart: (name) =>
          console.error(`warning: ${name} exited unexpectedly, and is restarting.`),
      });
      console.error(
        `The stack is ready, and logs into ${logs}. Ctrl-C stops it. In another terminal:\n\n` +
          `  export METAFACTOR_TOKEN_FILE=${quoteShellArgument(tokenFiles.write)}\n` +
          `  metafactor run analysis.yaml --server ${address}\n\n` +
          `The explorer is at ${link}\n`,
      );
      await Promise.race([stopped, waitUntilStopped(failed)]);
      await stop();
      failed.throwIfAborted();
      return { lines: [`Stopped. Its data is kept in ${folder}.`], warnings: [], json: { folder } };
    },
  });
}
