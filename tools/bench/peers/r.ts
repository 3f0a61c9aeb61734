import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Matrix } from "@metafactor/matrix";
import { timeProgram, withTemporaryDirectory } from "../program";
import type { ResourceUsage } from "../benchmark";

export interface RCall {
  /** Matrices by R variable name. NaN is converted to NA. */
  inputs: Record<string, Matrix>;
  /** R code that runs after `inputs` are read and before timing starts, such as `library` calls. */
  setup: string;
  /** The R expression to time. Its value must be numeric. */
  timed: string;
}

/** Times `timed` in R, and returns its value as a flat array in row-major order. */
export function timeRExpression(
  rscript: string,
  { inputs, setup, timed }: RCall,
): Promise<{ output: Float64Array; cost: ResourceUsage }> {
  const matrices = Object.entries(inputs);
  const script = [
    ...matrices.flatMap(([name, { rowIds, values }]) => [
      `${name} <- matrix(readBin("${name}.bin", "double", ${values.length}), ${rowIds.length}, byrow = TRUE)`,
      `${name}[is.nan(${name})] <- NA`,
    ]),
    setup,
    `spent <- system.time(output <- { ${timed} })`,
    `writeBin(as.double(c(spent[1] + spent[2], spent[3], t(output))), "output")`,
  ];
  const files = matrices.map(
    ([name, { values }]) => [`${name}.bin`, new Uint8Array(values.slice().buffer)] as const,
  );
  return withTemporaryDirectory(
    { ...Object.fromEntries(files), "call.R": script.join("\n") },
    async (directory) => {
      const { peakBytes } = await timeProgram(directory, rscript, ["call.R"]);
      const values = new Float64Array(
        new Uint8Array(await readFile(join(directory, "output"))).buffer,
      );
      const [cpuSeconds, wallSeconds] = values;
      return { output: values.subarray(2), cost: { cpuSeconds, wallSeconds, peakBytes } };
    },
  );
}
