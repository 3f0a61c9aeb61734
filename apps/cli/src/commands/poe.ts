import { writeMatrix } from "@metafactor/formats";
import { summarizeConvergence } from "@metafactor/pipeline";
import type { Command } from "commander";
import { poe, poeOptionsSchema } from "../steps/poe";
import { getOptionPaths } from "../steps/study-options";
import { defineCommand, createStepOutput } from "./command";

export function configureCommand(command: Command): void {
  command.argument("<expression>", "A table of features by samples");
  defineCommand(command, {
    settings: poeOptionsSchema,
    example: "poe data/tumours.tsv --out transformed",
    out: "results",
    uses: ["threads"],
    async action({ operands, settings, execution, write }) {
      const result = await poe(operands[0], settings, execution);
      const files = await write(
        [{ path: "poe.tsv", text: writeMatrix(result.poe, "feature") }],
        [...operands, ...getOptionPaths(settings)],
      );
      const { shares } = result;
      const [over, under] = [shares.over, shares.under].map((proportion) =>
        (100 * proportion).toFixed(1),
      );
      const lines = [
        `The average gene is over-expressed in ${over}% of samples, and under-expressed in ${under}%`,
      ];
      return createStepOutput(result, files, lines, {
        shares,
        convergence: summarizeConvergence(result.convergence),
      });
    },
  });
}
