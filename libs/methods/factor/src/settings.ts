import { regressionSettings } from "@metafactor/regression";
import { z } from "zod";

export const factorSettings = regressionSettings.omit({ slab: true }).extend({
  gaussian: z
    .boolean()
    .default(false)
    .describe("Draw scores from a normal distribution instead of a Dirichlet process"),
});

export const searchSettings = z.strictObject({
  restarts: z
    .int()
    .min(1)
    .max(256)
    .default(8)
    .describe("Number of searches from which the consensus is built"),
  maxVariables: z
    .int()
    .min(10)
    .max(20_000)
    .default(500)
    .describe("Maximum number of variables in the model"),
  maxFactors: z
    .int()
    .min(1)
    .max(200)
    .default(50)
    .describe("Maximum number of factors in the model"),
  genesPerRound: z.int().min(1).default(10).describe("Maximum number of genes added in a round"),
  minGenes: z.int().min(3).max(100).default(5).describe("Minimum number of genes in a factor"),
  threshold: z
    .number()
    .min(0.5)
    .lt(1)
    .default(0.95)
    .describe("Inclusion probability at which a gene counts as loading on a factor"),
});

export type FactorSettings = z.infer<typeof factorSettings>;
export type SearchSettings = z.infer<typeof searchSettings>;
