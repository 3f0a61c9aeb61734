import { z } from "zod";

export const survivalSettings = z.strictObject({
  iterations: z
    .int()
    .min(1)
    .max(10_000_000)
    .default(10_000)
    .describe("Steps of the shotgun search; each scores every neighbour of the current model."),
  modelsKept: z
    .int()
    .min(1)
    .max(100_000)
    .default(1000)
    .describe("Number of top-scoring models that are reported and averaged."),
  priorSize: z
    .number()
    .positive()
    .default(3)
    .describe("Prior expected number of covariates, capped at half the number of candidates."),
  timeScale: z
    .number()
    .positive()
    .optional()
    .describe("Years per unit of model time. By default, the total follow-up per event."),
});

export type SurvivalSettings = z.output<typeof survivalSettings>;
