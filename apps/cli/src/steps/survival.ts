import { parseOptions } from "@metafactor/errors";
import { deriveSubstream } from "@metafactor/mcmc";
import { prepareSurvivalTable, type DiagnosticMessages } from "@metafactor/study";
import { type SurvivalFit, survivalSearchTask, survivalSettings } from "@metafactor/survival";
import { z } from "zod";
import { openFile } from "../files/expression-files";
import type { MatrixSource } from "../files/sources";
import { type Execution, withRunner } from "./execution";
import { namesSchema, outcomeOptionShape, seedOptionShape, pickSettings } from "./options";

export const survivalOptionsSchema = z.strictObject({
  ...outcomeOptionShape,
  categorical: namesSchema.describe("Columns whose numbers are labels"),
  ...survivalSettings.shape,
  ...seedOptionShape,
});

export type SurvivalOptions = z.input<typeof survivalOptionsSchema>;
/** `patients` has the ids of the patients with an outcome, in the order of `medianYears`. */
export type SurvivalResult = SurvivalFit & DiagnosticMessages & { patients: string[] };

/** Averages Weibull models of a table of patients, whose other columns are the candidates. */
export async function survival(
  table: MatrixSource,
  options: SurvivalOptions,
  execution: Execution = {},
): Promise<SurvivalResult> {
  const parsed = parseOptions(survivalOptionsSchema, options);
  const file = await openFile(table, "table");
  const input = await prepareSurvivalTable(file, parsed, parsed.categorical);
  const { candidates, years, events, samples, description, warnings } = input;
  return withRunner({ ...execution, threads: 1 }, async ({ run, load, save }) => {
    const search = {
      data: await save({ candidates, years, events }),
      settings: pickSettings(survivalSettings, parsed),
      stream: deriveSubstream(parsed.seed, "survival"),
    };
    const { fit } = await run(survivalSearchTask, search, "survival");
    return { ...(await load(fit)), patients: samples, description, warnings };
  });
}
