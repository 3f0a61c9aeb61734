import { DEFAULT_HORIZON_YEARS, horizonListSchema, horizonSchema } from "@metafactor/calibration";
import { z } from "zod";

export const validationSettings = z.strictObject({
  horizon: z
    .union([horizonSchema, horizonListSchema], "Expected a number of years, or a list of them")
    .default(DEFAULT_HORIZON_YEARS)
    .describe(
      "The time in years, or a list of times, of survival probabilities and their metrics.",
    ),
  randomSignatures: z
    .int()
    .min(0)
    .max(100_000)
    .default(1000)
    .describe("Number of random signatures of the model's size to compare it with."),
});

export function getHorizons({ horizon }: z.output<typeof validationSettings>): number[] {
  return [horizon].flat();
}
