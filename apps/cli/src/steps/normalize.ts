import { parseOptions } from "@metafactor/errors";
import { readingOptionsShape } from "@metafactor/pipeline";
import { prepareNormalization, type NormalizedExpression } from "@metafactor/study";
import { z } from "zod";
import { type ExpressionSource, openExpression, openFile } from "../files/expression-files";
import type { FileSource } from "../files/sources";
import { geneSelectionShape, openFeatures } from "./study-options";

export const normalizeOptionsSchema = z.strictObject({
  ...readingOptionsShape,
  ...geneSelectionShape,
  impute: z
    .boolean()
    .default(false)
    .describe(
      "Drop constant and mostly missing features, and impute missing values from the nearest genes",
    ),
});

export type NormalizeOptions = z.input<typeof normalizeOptionsSchema> & {
  /** The chip definition file, for CEL files. */
  cdf?: FileSource;
};
export type NormalizeResult = NormalizedExpression;

/**
 * Reads expression (features × samples), and normalises, filters or imputes it as `options`
 * specify.
 */
export async function normalize(
  expression: ExpressionSource,
  { cdf, ...options }: NormalizeOptions = {},
): Promise<NormalizeResult> {
  const { minMedian, minRange, ...rest } = parseOptions(normalizeOptionsSchema, options);
  return prepareNormalization(await openExpression(expression), {
    ...rest,
    features: await openFeatures(rest),
    cdf: cdf === undefined ? undefined : await openFile(cdf, "cdf"),
    filter: { minMedian, minRange },
  });
}
