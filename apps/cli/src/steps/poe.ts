import { parseOptions } from "@metafactor/errors";
import { computeMean } from "@metafactor/matrix";
import type { ConvergenceDiagnostics } from "@metafactor/mcmc";
import { readingOptionsShape } from "@metafactor/pipeline";
import { fitPoe, type PoeFit, poeSettings } from "@metafactor/poe";
import { preparePoe, type DiagnosticMessages } from "@metafactor/study";
import { withStage } from "@metafactor/task";
import { getConvergenceWarnings } from "@metafactor/messages";
import { z } from "zod";
import { type ExpressionSource, openExpression } from "../files/expression-files";
import { readSource } from "../files/sources";
import { type Execution, withRunner } from "./execution";
import { seedOptionShape, pickSettings } from "./options";
import {
  createStudyStream,
  fileOptionSchema,
  geneSelectionShape,
  hasAnyOption,
  openFeatures,
  studyNameShape,
} from "./study-options";

const selectionShape = {
  ...geneSelectionShape,
  genes: fileOptionSchema.describe("Fit only the genes that this file lists, one per line"),
};

export const poeOptionsSchema = poeSettings
  .extend({
    normals: z
      .array(z.string().min(1))
      .optional()
      .describe("Samples that are known to be normal, and so in the middle class"),
    ...readingOptionsShape,
    ...studyNameShape,
    ...selectionShape,
    ...seedOptionShape,
  })
  .refine((options) => options.study !== undefined || !hasAnyOption(options, selectionShape), {
    error: `Give \`study\` with ${Object.keys(selectionShape).join(", ")}; without it, every row is kept`,
  });

export type PoeOptions = z.input<typeof poeOptionsSchema>;
export type PoeResult = PoeFit &
  DiagnosticMessages & {
    convergence: ConvergenceDiagnostics;
    /** The mean over genes of the proportions of over- and under-expressed samples. */
    shares: Record<"over" | "under", number>;
  };

/** Transforms expression (features × samples) to the signed probability of expression. */
export async function poe(
  expression: ExpressionSource,
  options: PoeOptions = {},
  execution: Execution = {},
): Promise<PoeResult> {
  const { normals = [], ...parsed } = parseOptions(poeOptionsSchema, options);
  const input = await preparePoe(await openExpression(expression), {
    ...parsed,
    normals,
    features: await openFeatures(parsed),
    genes: parsed.genes === undefined ? undefined : await readSource(parsed.genes, "genes"),
  });
  return withRunner(execution, async ({ run, load, save }) => {
    const { fit, convergence } = await fitPoe(
      withStage(run, "poe"),
      { expression: await save(input.expression), normals },
      pickSettings(poeSettings, parsed),
      createStudyStream(parsed, "poe"),
    );
    const warnings = [...input.warnings, ...getConvergenceWarnings("the POE model", convergence)];
    const result = await load(fit);
    const { overShare, underShare } = result.parameters;
    const shares = {
      over: computeMeanProportion(overShare),
      under: computeMeanProportion(underShare),
    };
    return { ...result, convergence, shares, description: input.description, warnings };
  });
}

/** A constant gene has mixture proportions of 0 and is excluded from the model. */
function computeMeanProportion(proportions: Float64Array): number {
  return computeMean(proportions.filter((proportion) => proportion > 0));
}
