import { parseOptions } from "@metafactor/errors";
import {
  type FactorFit,
  factorSettings,
  fitFactors,
  searchFactors,
  searchSettings,
} from "@metafactor/factor";
import { type ConvergenceDiagnostics, deriveSubstream } from "@metafactor/mcmc";
import { readingOptionsShape } from "@metafactor/pipeline";
import { prepareFactorFit, prepareFactorSearch, type DiagnosticMessages } from "@metafactor/study";
import { getConvergenceWarnings, getFactorWarnings } from "@metafactor/messages";
import { z } from "zod";
import { type ExpressionSource, openExpression } from "../files/expression-files";
import { type Execution, withRunner } from "./execution";
import { seedOptionShape, pickSettings } from "./options";
import {
  controlComponentsShape,
  geneSelectionShape,
  hasAnyOption,
  openFeatures,
} from "./study-options";

const selectionShape = { ...geneSelectionShape, ...controlComponentsShape };

export const factorOptionsSchema = z
  .strictObject({
    factors: z.int().min(1).optional().describe("Fit this many factors, founded by the first rows"),
    anchors: z.array(z.string().min(1)).min(1).optional().describe("Search around these rows"),
    ...factorSettings.shape,
    ...searchSettings.shape,
    ...readingOptionsShape,
    ...selectionShape,
    ...seedOptionShape,
  })
  .refine(({ factors, anchors }) => factors === undefined || anchors === undefined, {
    error: "Give either `factors`, for a model of every row, or `anchors`, for a search",
  })
  .refine((options) => options.factors === undefined || !hasAnyOption(options, selectionShape), {
    error: `\`factors\` fits every row, so omit ${Object.keys(selectionShape).join(", ")}`,
  });

export type FactorOptions = z.input<typeof factorOptionsSchema>;
export type FactorResult = FactorFit & DiagnosticMessages & { convergence: ConvergenceDiagnostics };

/** A sparse factor model of expression (features × samples). */
export async function factor(
  expression: ExpressionSource,
  options: FactorOptions,
  execution: Execution = {},
): Promise<FactorResult> {
  const parsed = parseOptions(factorOptionsSchema, options);
  const { factors } = parsed;
  const file = await openExpression(expression);
  const input =
    factors === undefined
      ? await prepareFactorSearch(file, { ...parsed, features: await openFeatures(parsed) })
      : {
          ...(await prepareFactorFit(file, { ...parsed, founders: factors })),
          controls: undefined,
          anchors: [],
        };
  return withRunner(execution, async ({ run, load, save }) => {
    const cohort = {
      expression: await save(input.expression),
      controls: input.controls && (await save(input.controls)),
    };
    const settings = pickSettings(factorSettings, parsed);
    const search = { ...settings, ...pickSettings(searchSettings, parsed) };
    const stream = deriveSubstream(parsed.seed, "factors");
    const { convergence, ...fitted } = await (factors === undefined
      ? searchFactors(run, { ...cohort, anchors: input.anchors }, search, stream)
      : fitFactors(run, cohort, factors, settings, stream));
    const fit = await load(fitted.fit);
    const warnings = [
      ...input.warnings,
      ...getConvergenceWarnings("the factor model", convergence),
      ...getFactorWarnings(fit),
    ];
    return { ...fit, convergence, description: input.description, warnings };
  });
}
