import { parseOptions } from "@metafactor/errors";
import {
  type FilesToScore,
  projectOptionsSchema,
  type ProjectResult as Scored,
  scoreFiles,
  splitFileFragment,
} from "@metafactor/pipeline";
import type { z } from "zod";
import { resolveReference } from "../files/reference";
import { type FileSource, type MatrixSource, readSource } from "../files/sources";
import { pickSettings } from "./options";
import { checkOutcomeOptions, outcomeOptionsSchema, recalibrateModelFile } from "./recalibrate";

export const projectSettingsSchema = projectOptionsSchema.extend(outcomeOptionsSchema.shape);

export type ProjectResult = Scored & {
  /**
   * If `reference` was a cohort file: a copy of the model that stores it as a reference, named
   * after the file.
   */
  modelWithReference?: Uint8Array;
  /** With `recalibrate`: a copy of the model with the new calibration, and any new reference. */
  recalibratedModel?: Uint8Array;
};
export type ProjectOptions = Omit<z.input<typeof projectSettingsSchema>, "reference"> & {
  /** A table from feature id to `symbol`. Without it, row ids are the model's symbols or probes. */
  features?: FileSource;
  /** A table of the samples' clinical covariates, which a model of `clinical` or `combined` needs. */
  samples?: MatrixSource;
  /**
   * Scores each sample independently, against this reference: a name in the model, or a cohort's
   * expression.
   */
  reference?: MatrixSource;
  /** A table of the samples' outcomes, to which the probabilities are recalibrated. */
  recalibrate?: MatrixSource;
};

/** Scores expression (features × samples) with a model that `run` saved. */
export function project(
  model: FileSource,
  expression: MatrixSource,
  options: ProjectOptions = {},
): Promise<ProjectResult> {
  return projectWithScorer(scoreFiles, model, expression, options);
}

type ScoredSamples = Pick<Scored, "scores" | "risk" | "description" | "warnings">;

/** Builds a reference and recalibrates locally, so that neither that cohort nor any outcome is uploaded to a server. */
export async function projectWithScorer<Result extends ScoredSamples>(
  score: (files: FilesToScore) => Promise<Result>,
  model: FileSource,
  expression: MatrixSource,
  { features, samples, reference, recalibrate, ...rest }: ProjectOptions,
): Promise<Result & Pick<ProjectResult, "modelWithReference" | "recalibratedModel">> {
  const settings = parseOptions(projectSettingsSchema, rest);
  const outcome = pickSettings(outcomeOptionsSchema, settings);
  checkOutcomeOptions(recalibrate, outcome);
  const parsed = pickSettings(projectOptionsSchema, settings);
  const files = {
    model: await readSource(model, "model"),
    expression: await readSource(expression, "expression"),
    features: features === undefined ? undefined : await readSource(features, "features"),
    samples: samples === undefined ? undefined : await readSource(samples, "samples"),
  };
  const resolved =
    reference === undefined
      ? undefined
      : await resolveReference(files.model, reference, {
          ...parsed,
          features: files.features && splitFileFragment(files.features),
        });
  const options = { ...parsed, reference: resolved?.name };
  const scoreWith = (bytes: Uint8Array) =>
    score({
      ...files,
      model: { ...files.model, bytes },
      features: resolved ? undefined : files.features,
      options,
    });
  const bytes = resolved?.model ?? files.model.bytes;
  const scored = await scoreWith(bytes);
  const recalibrated =
    recalibrate === undefined
      ? undefined
      : await recalibrateModelFile(
          { ...files.model, bytes },
          scored,
          recalibrate,
          outcome,
          options,
        );
  const result = recalibrated ? await scoreWith(recalibrated.bytes) : scored;
  return {
    ...result,
    description: [...result.description, ...(recalibrated?.description ?? [])],
    warnings: [resolved, result, recalibrated].flatMap((step) => step?.warnings ?? []),
    ...(resolved && { modelWithReference: resolved.model }),
    ...(recalibrated && { recalibratedModel: recalibrated.bytes }),
  };
}
