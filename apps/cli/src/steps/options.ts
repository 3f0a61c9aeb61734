import { timeUnitSchema } from "@metafactor/analysis";
import { z } from "zod";

export const namesSchema = z.array(z.string().min(1)).min(1).optional();

export const outcomeOptionShape = {
  time: z
    .union([z.string().min(1), z.array(z.string().min(1)).min(1).max(2)])
    .describe(
      "The column of follow-up times, or two as a,b: for events, then for censored patients",
    ),
  unit: timeUnitSchema.describe("The unit of those times"),
  event: z.string().min(1).describe("The column that says whether follow-up ended in the event"),
  eventValue: namesSchema.describe("The values that mean the event, if not 1, TRUE or yes"),
  censorAt: z.number().positive().optional().describe("End follow-up at this time, in that unit"),
};

export const seedOptionShape = {
  seed: z.int().min(0).default(1).describe("Seed of the random number generator"),
};

export const executionOptionsSchema = z.strictObject({
  threads: z.int().min(1).max(1024).optional().describe("Worker threads (default: every core)"),
});

/**
 * Picks the keys of `schema` from `options`. Unrelated options would change the ids of a method's
 * tasks.
 */
export function pickSettings<Schema extends z.ZodObject>(
  schema: Schema,
  options: z.output<Schema>,
): z.output<Schema> {
  const entries = Object.entries(options).filter(([key]) => Object.hasOwn(schema.shape, key));
  return Object.fromEntries(entries) as z.output<Schema>;
}
