import { z } from "zod";

export const elasticNetSettings = z.strictObject({
  elasticNetAlpha: z
    .number()
    .min(0.01)
    .max(1)
    .default(0.5)
    .describe("The L1 fraction of the penalty of elastic-net. 1 is the lasso."),
});

export type ElasticNetSettings = z.output<typeof elasticNetSettings>;
