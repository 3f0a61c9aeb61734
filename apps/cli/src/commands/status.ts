import { deserializeError, type QueryClient, type RunStatus } from "@metafactor/api";
import type { Command } from "commander";
import { z } from "zod";
import { withApi } from "../steps/connection";
import { alignColumns } from "../terminal/align-columns";
import { defineCommand } from "./command";

export function configureCommand(command: Command): void {
  command.argument("[run]", "A run's name or id prefix");
  defineCommand(command, {
    settings: z.strictObject({
      limit: z.int().min(1).max(1000).default(20).describe("The maximum number of runs to list"),
    }),
    example: "status hypoxia",
    uses: ["workspace", "server"],
    async action(invocation) {
      const runReference = invocation.operands.at(0);
      const [runs, backlog] = await withApi(invocation, async (api) => {
        const runId = runReference && (await findLatestRunId(api.queries, runReference));
        return Promise.all([
          api.listRuns({ runId, limit: invocation.settings.limit }),
          api.backlog(),
        ]);
      });
      const backlogItems = Object.entries(backlog).map(([service, tasks]) => `${service} ${tasks}`);
      const lines = [
        ...(runs.length > 0 ? formatRunTable(runs) : ["There are no runs."]),
        ...(runReference === undefined ? [] : runs.flatMap(formatRunDetails)),
        ...(backlogItems.length > 0
          ? ["", `Unfinished tasks of all runs: ${backlogItems.join(", ")}`]
          : []),
      ];
      return { lines, warnings: [], json: { runs, backlog } };
    },
  });
}

/**
 * Resolves a run name to its latest run in any state. Queries use the latest finished run instead.
 */
async function findLatestRunId(queries: QueryClient, run: string): Promise<string> {
  const { status } = await queries.getRun({ run });
  if (status.name !== run) return status.runId;
  const { runs } = await queries.findRuns({ name: run, pageSize: 1 });
  return (runs.at(0)?.status ?? status).runId;
}

function formatRunTable(runs: RunStatus[]): string[] {
  const rows = runs.map(({ runId, state, createdAt, progress, name }) => {
    const sumStages = (key: "finished" | "submitted") =>
      (progress?.stages ?? []).reduce((sum, stage) => sum + stage[key], 0);
    const started = createdAt.slice(0, 19).replace("T", " ");
    return [runId, state, started, `${sumStages("finished")}/${sumStages("submitted")}`, name];
  });
  return alignColumns([["run", "state", "started (UTC)", "tasks", "name"], ...rows]);
}

function formatRunDetails({ progress, failure }: RunStatus): string[] {
  const rows = (progress?.stages ?? []).map(
    ({ name, finished, submitted, reused, wallSeconds }) => [
      name,
      `${finished}/${submitted}`,
      String(reused),
      wallSeconds.toFixed(1),
    ],
  );
  return [
    ...(rows.length > 0
      ? ["", ...alignColumns([["stage", "tasks", "reused", "seconds"], ...rows])]
      : []),
    ...(failure ? ["", ...deserializeError(failure).message.split("\n")] : []),
  ];
}
