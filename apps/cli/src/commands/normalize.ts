import { writeMatrix, writeTable } from "@metafactor/formats";
import type { Command } from "commander";
import { expandPath } from "../files/expression-files";
import { normalize, normalizeOptionsSchema } from "../steps/normalize";
import { getOptionPaths } from "../steps/study-options";
import { defineCommand, createStepOutput } from "./command";

export function configureCommand(command: Command): void {
  command
    .argument("<expression...>", "Files of features by samples, of one study")
    .option("--cdf <file>", "The chip definition file, for CEL files and `--normalize rma`");
  defineCommand(command, {
    settings: normalizeOptionsSchema,
    example: "normalize data/tumours.tsv --impute --out clean",
    out: "results",
    async action({ operands, settings, write }) {
      const { cdf } = command.opts<{ cdf?: string }>();
      const result = await normalize(operands, { ...settings, cdf });
      const { expression, dropped, symbols, samples } = result;
      const tables = [{ path: "expression.tsv", text: writeMatrix(expression, "feature") }];
      if (symbols) {
        const rows = symbols.map((symbol, row) => [expression.rowIds[row], symbol]);
        tables.push({ path: "features.tsv", text: writeTable(["feature", "symbol"], rows) });
      }
      if (samples)
        tables.push({ path: "samples.tsv", text: writeTable(samples.header, samples.rows) });
      const inputs = await Promise.all(operands.map((operand) => expandPath(operand)));
      const files = await write(tables, [...inputs.flat(), ...getOptionPaths(settings)]);
      const size = { features: expression.rowIds.length, samples: expression.columnIds.length };
      return createStepOutput(result, files, [], { ...size, dropped });
    },
  });
}
