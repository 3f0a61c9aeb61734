import { z } from "zod";

export const classifierSettings = z.strictObject({
  goodOutcomeYears: z
    .number()
    .min(0)
    .default(3)
    .describe("Years of event-free follow-up that define a good outcome."),
  sizes: z
    .array(z.int().min(1).max(2000))
    .min(1)
    .max(200)
    .default(Array.from({ length: 20 }, (_, step) => 10 * (step + 1)))
    .describe("The numbers of genes among which a signature's size is chosen."),
  percentiles: z
    .array(z.number().min(1).max(99))
    .min(1)
    .max(99)
    .default([40, 50, 60, 70])
    .describe("The percentiles of the risk index among which the cutoff is chosen."),
  error: z
    .enum(["balanced", "plain"])
    .default("balanced")
    .describe(
      "The error rate that the size and cutoff minimise. Shen et al. used the plain error.",
    ),
  tolerance: z
    .number()
    .min(0)
    .default(1)
    .describe("The median size within this many standard errors of the minimum error is chosen."),
  intercepts: z
    .enum(["study", "common"])
    .default("study")
    .describe("An intercept for each study, or one for all as in Shen et al."),
});

export type ClassifierSettings = z.output<typeof classifierSettings>;
