import {
  summarizeConvergence,
  createRegressionTables,
  countRespondingGenes,
} from "@metafactor/pipeline";
import type { Command } from "commander";
import { regress, regressOptionsSchema } from "../steps/regress";
import { getOptionPaths } from "../steps/study-options";
import { defineCommand, createStepOutput } from "./command";

export function configureCommand(command: Command): void {
  command
    .argument("<expression>", "A table of features by samples")
    .requiredOption("--design <file>", "A table of samples by terms");
  defineCommand(command, {
    settings: regressOptionsSchema,
    example: "regress data/cells.tsv --design data/design.tsv --out signatures",
    out: "results",
    uses: ["threads"],
    async action({ operands: [expression], settings, execution, write }) {
      const { design } = command.opts<{ design: string }>();
      const result = await regress(expression, design, settings, execution);
      const files = await write(createRegressionTables(result), [
        expression,
        design,
        ...getOptionPaths(settings),
      ]);
      const signatures = result.probability.columnIds.map((term, column) => ({
        term,
        genes: countRespondingGenes(result, column),
      }));
      const lines = signatures.map(({ term, genes }) => `${term}: ${genes} genes`);
      const convergence = summarizeConvergence(result.convergence);
      return createStepOutput(result, files, lines, { signatures, convergence });
    },
  });
}
