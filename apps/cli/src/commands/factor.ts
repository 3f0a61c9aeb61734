import { summarizeConvergence, createFactorTables } from "@metafactor/pipeline";
import type { Command } from "commander";
import { factor, factorOptionsSchema } from "../steps/factor";
import { getOptionPaths } from "../steps/study-options";
import { formatFactorLines } from "../terminal/summary-lines";
import { defineCommand, createStepOutput } from "./command";

export function configureCommand(command: Command): void {
  command.argument("<expression>", "A table of features by samples");
  defineCommand(command, {
    settings: factorOptionsSchema,
    example: "factor data/tumours.tsv --anchors PGK1,ESR1 --out factors",
    out: "results",
    uses: ["threads"],
    async action({ operands, settings, execution, write }) {
      const result = await factor(operands[0], settings, execution);
      const files = await write(createFactorTables(result), [
        ...operands,
        ...getOptionPaths(settings),
      ]);
      const { factors, loadings } = result;
      const lines = formatFactorLines(factors, loadings.rowIds.length);
      const convergence = summarizeConvergence(result.convergence);
      return createStepOutput(result, files, lines, { factors, convergence });
    },
  });
}
