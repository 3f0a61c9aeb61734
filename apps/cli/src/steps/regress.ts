import { parseOptions } from "@metafactor/errors";
import { createRange, selectColumns } from "@metafactor/matrix";
import type { ConvergenceDiagnostics } from "@metafactor/mcmc";
import { readingOptionsShape } from "@metafactor/pipeline";
import { fitRegression, type RegressionFit, regressionSettings } from "@metafactor/regression";
import { prepareRegression, type DiagnosticMessages } from "@metafactor/study";
import { withStage } from "@metafactor/task";
import { getConvergenceWarnings } from "@metafactor/messages";
import type { z } from "zod";
import { type ExpressionSource, openExpression, openFile } from "../files/expression-files";
import type { MatrixSource } from "../files/sources";
import { type Execution, withRunner } from "./execution";
import { seedOptionShape, pickSettings } from "./options";
import {
  controlComponentsShape,
  createStudyStream,
  geneSelectionShape,
  openFeatures,
  studyNameShape,
} from "./study-options";

export const regressOptionsSchema = regressionSettings.extend({
  ...readingOptionsShape,
  ...geneSelectionShape,
  ...controlComponentsShape,
  ...studyNameShape,
  ...seedOptionShape,
});

export type RegressOptions = z.input<typeof regressOptionsSchema>;
export type RegressResult = RegressionFit &
  DiagnosticMessages & { convergence: ConvergenceDiagnostics };

/** Sparse regression of expression (features × samples) on a design (samples × terms). */
export async function regress(
  expression: ExpressionSource,
  design: MatrixSource,
  options: RegressOptions = {},
  execution: Execution = {},
): Promise<RegressResult> {
  const parsed = parseOptions(regressOptionsSchema, options);
  const file = await openExpression(expression);
  const input = await prepareRegression(file, await openFile(design, "design"), {
    ...parsed,
    features: await openFeatures(parsed),
  });
  return withRunner(execution, async ({ run, load, save }) => {
    const { fit, convergence } = await fitRegression(
      withStage(run, "regression"),
      {
        expression: await save(input.expression),
        design: await save(input.design),
        controls: await save(input.controls),
      },
      pickSettings(regressionSettings, parsed),
      createStudyStream(parsed, "signatures"),
    );
    const warnings = [...input.warnings, ...getConvergenceWarnings("the regression", convergence)];
    const fitted = await load(fit);
    // The columns of the artefact controls follow those of the terms.
    const terms = createRange(input.design.rowIds.length);
    return {
      ...fitted,
      probability: selectColumns(fitted.probability, terms),
      effect: selectColumns(fitted.effect, terms),
      convergence,
      description: input.description,
      warnings,
    };
  });
}
