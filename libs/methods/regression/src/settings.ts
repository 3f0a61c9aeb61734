import { chainSettings } from "@metafactor/mcmc";
import { z } from "zod";

export const regressionSettings = chainSettings.extend({
  slab: z
    .enum(["cauchy", "normal"])
    .default("cauchy")
    .describe("Prior distribution of a non-zero effect: heavy-tailed, or the paper's normal"),
  noisePrior: z
    .tuple([z.number().min(0.5), z.number().positive()])
    .optional()
    .describe(
      "Shape and rate of a fixed inverse-Gamma prior on noise variances; by default both are learned",
    ),
});

export type RegressionSettings = z.infer<typeof regressionSettings>;
