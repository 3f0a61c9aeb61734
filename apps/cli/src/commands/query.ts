import type { Command } from "commander";
import { defineResultQueries } from "../query/result-queries";
import { defineHistoryQueries } from "../query/history-queries";
import { defineListQueries } from "../query/list-queries";

export function configureCommand(command: Command): void {
  defineResultQueries(command);
  defineListQueries(command);
  defineHistoryQueries(command);
  command.addHelpText(
    "after",
    `
Specify a run by its name or an id prefix. Specify a signature of any kind as RUN/NAME,
by an id prefix, or by a unique name.

Example:
  metafactor query gene PGK1`,
  );
}
