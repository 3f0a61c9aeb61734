import type { Command } from "commander";
import { z } from "zod";
import { withApi } from "../steps/connection";
import { defineCommand } from "./command";
import { resolveFullRunId } from "./run-id";

export function configureCommand(command: Command): void {
  command.argument("<run>", "A run's id, as `status` lists it");
  defineCommand(command, {
    settings: z.strictObject({}),
    example: "cancel 0b9d6a1e",
    uses: ["workspace", "server"],
    async action(invocation) {
      const [{ runId, state }] = await withApi(invocation, async (api) => {
        const runId = await resolveFullRunId(api, invocation.operands[0]);
        await api.cancel(runId);
        return api.listRuns({ runId });
      });
      const stateText = state === "cancelled" ? "is cancelled" : `had already ${state}`;
      return { lines: [`The run ${runId} ${stateText}.`], warnings: [], json: { runId, state } };
    },
  });
}
