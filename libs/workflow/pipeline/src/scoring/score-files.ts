import { horizonListSchema } from "@metafactor/calibration";
import { parseOptions } from "@metafactor/errors";
import { type NamedBytes, splitPathFragment } from "@metafactor/formats";
import { addAbsoluteRisk, decodeModel, type PatientRisks, scoreFile } from "@metafactor/model";
import type { Projection } from "@metafactor/projection";
import type { DiagnosticMessages } from "@metafactor/study";
import { z } from "zod";
import { readingOptionsShape } from "./options";

export const projectOptionsSchema = z.strictObject({
  ...readingOptionsShape,
  reference: z
    .string()
    .min(1)
    .optional()
    .describe(
      "Score each sample alone, scaled as in this study of the model, or in this cohort's file",
    ),
  horizon: horizonListSchema
    .optional()
    .describe("The times in years at which to give survival; default: the model's"),
});

/** `risk` follows the columns of `scores`; higher is worse. */
export type ProjectResult = Projection & DiagnosticMessages & PatientRisks & { risk: Float64Array };

export interface FilesToScore {
  model: NamedBytes;
  expression: NamedBytes;
  features?: NamedBytes;
  samples?: NamedBytes;
  /** Validated against `projectOptionsSchema`. */
  options: unknown;
}

export const splitFileFragment = (file: NamedBytes) => ({
  ...file,
  part: splitPathFragment(file.name).part,
});

/** Scores samples with a saved model, for the command and for the projection service. */
export async function scoreFiles(files: FilesToScore): Promise<ProjectResult> {
  const { model, expression, features, samples, options } = files;
  const parsed = parseOptions(projectOptionsSchema, options);
  const saved = decodeModel(model);
  const scored = await scoreFile(saved, splitFileFragment(expression), {
    ...parsed,
    features: features && splitFileFragment(features),
    samples: samples && splitFileFragment(samples),
  });
  return addAbsoluteRisk(saved, scored, parsed);
}
