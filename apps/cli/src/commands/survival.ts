import { getTopCovariates, createSurvivalTables } from "@metafactor/pipeline";
import type { Command } from "commander";
import { survival, survivalOptionsSchema } from "../steps/survival";
import { formatInclusionLine } from "../terminal/summary-lines";
import { defineCommand, createStepOutput } from "./command";

export function configureCommand(command: Command): void {
  command.argument("<table>", "A row for each patient: an id, the outcome and the candidates");
  defineCommand(command, {
    settings: survivalOptionsSchema,
    example:
      "survival data/other-patients.csv --time years --unit years --event relapse --out survival",
    out: "results",
    async action({ operands, settings, execution, write }) {
      const result = await survival(operands[0], settings, execution);
      const files = await write(createSurvivalTables(result), operands);
      const topCovariates = getTopCovariates(result);
      const line = `Inclusion probabilities: ${formatInclusionLine(topCovariates)}`;
      return createStepOutput(result, files, [line], {
        leading: topCovariates,
        timeScale: result.timeScale,
      });
    },
  });
}
