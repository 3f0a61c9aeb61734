import { createInputError } from "@metafactor/errors";
import type { Command } from "commander";
import { z } from "zod";
import { rethrowNotFoundAsInputError, requireWorkspace, withWorkspace } from "../steps/connection";
import { defineCommand } from "./command";
import { resolveFullRunId } from "./run-id";

export function configureCommand(command: Command): void {
  command.argument(
    "[runs...]",
    "Run ids, as `status` lists them. Active runs are cancelled first.",
  );
  defineCommand(command, {
    settings: z.strictObject({
      unused: z
        .boolean()
        .default(false)
        .describe("Also delete unreferenced data older than one day"),
    }),
    example: "delete 0b9d6a1e",
    uses: ["workspace", "server"],
    async action(invocation) {
      if (invocation.operands.length === 0 && !invocation.settings.unused) {
        throw createInputError({ message: "Name the runs to delete, or give --unused." });
      }
      requireWorkspace(invocation);
      const freed = { tasks: 0, blobs: 0, bytes: 0 };
      const addFreed = (counts: typeof freed) => {
        for (const key of ["tasks", "blobs", "bytes"] as const) freed[key] += counts[key];
      };
      const runs = await withWorkspace(invocation, async ({ withApi }) => {
        // Resolve all ids first, so that an invalid id fails before any run is deleted.
        const ids = await withApi((api) =>
          Promise.all(invocation.operands.map((id) => resolveFullRunId(api, id))),
        );
        const uniqueIds = [...new Set(ids)];
        // Concurrent deletions share a purge of the database's files.
        const deletions = uniqueIds.map((runId) => withApi((api) => api.deleteRun(runId)));
        await Promise.allSettled(deletions);
        for (const deletion of deletions) addFreed(await deletion);
        if (invocation.settings.unused) addFreed(await withApi((api) => api.deleteUnused()));
        return uniqueIds;
      }).catch(rethrowNotFoundAsInputError);
      const size = `${(freed.bytes / 1e6).toFixed(1)} MB`;
      const lines = [
        ...runs.map((runId) => `Deleted ${runId}`),
        `Freed tasks: ${freed.tasks}; stored values: ${freed.blobs} (${size})`,
      ];
      return { lines, warnings: [], json: { runs, freed } };
    },
  });
}
