import { platformSchema } from "@metafactor/analysis";
import { expressionFormatSchema } from "@metafactor/formats";
import { filterSettings, transformSchema, transformSettings } from "@metafactor/normalize";
import { z } from "zod";

export const readingOptionsShape = {
  transposed: z.boolean().default(false).describe("The expression file has samples in rows"),
  format: expressionFormatSchema.optional(),
  platform: platformSchema.optional(),
  normalize: transformSettings
    .optional()
    .describe(`Steps to take, in order: ${transformSchema.options.join(", ")}`),
  minCount: filterSettings.shape.minCount,
};
