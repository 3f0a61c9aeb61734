import { createInputError } from "@metafactor/errors";
import type { NamedBytes } from "@metafactor/formats";
import { decodeModel, encodeModel, recalibrateModel, type RiskOptions } from "@metafactor/model";
import { readSampleOutcomes } from "@metafactor/study";
import { z } from "zod";
import { openFile } from "../files/expression-files";
import type { MatrixSource } from "../files/sources";
import { outcomeOptionShape } from "./options";

export const outcomeOptionsSchema = z
  .strictObject({
    ...outcomeOptionShape,
    favorable: z.boolean().describe("The event of a binary outcome is good, such as a response"),
  })
  .partial({ time: true, unit: true, event: true, favorable: true });

export type OutcomeOptions = z.output<typeof outcomeOptionsSchema>;

/** Throws an input error unless the options are all absent, or define one outcome in `table`. */
export function checkOutcomeOptions(
  table: MatrixSource | undefined,
  outcome: OutcomeOptions,
): void {
  const { time, unit, event, censorAt, favorable } = outcome;
  const reject = (message: string, remedy: string) => {
    throw createInputError({ message, remedy });
  };
  if (table === undefined) {
    const [key] = Object.entries(outcome).find(([, value]) => value !== undefined) ?? [];
    if (key)
      reject(`\`${key}\` applies only with \`recalibrate\`.`, "Give a table of outcomes there.");
  } else if (event === undefined) {
    reject("`recalibrate` requires `event`.", "Name the table's column of statuses.");
  } else if (time === undefined ? (unit ?? censorAt) !== undefined : unit === undefined) {
    reject(
      "A follow-up time requires both `time` and `unit`.",
      "Give both, or neither for a binary outcome.",
    );
  } else if (favorable && time !== undefined) {
    reject(
      "`favorable` applies only to a binary outcome.",
      "Remove `favorable`, or remove `time` and `unit`.",
    );
  }
}

/** Recalibrates the model in `file` to the samples that it scored, whose outcomes are in `table`. */
export async function recalibrateModelFile(
  file: NamedBytes,
  scored: { scores: { columnIds: string[] }; risk: Float64Array },
  table: MatrixSource,
  outcome: OutcomeOptions,
  options: RiskOptions,
) {
  const outcomes = await readSampleOutcomes(
    await openFile(table, "outcomes"),
    scored.scores.columnIds,
    {
      ...outcome,
      event: outcome.event!,
    },
  );
  const { model, description } = recalibrateModel(
    decodeModel(file),
    scored.risk,
    outcomes,
    options,
  );
  return {
    bytes: encodeModel(model),
    description: [...outcomes.description, description],
    warnings: outcomes.warnings,
  };
}
