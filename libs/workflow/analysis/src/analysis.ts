import { factorSettings, searchSettings } from "@metafactor/factor";
import { transformSettings } from "@metafactor/normalize";
import { poeSettings } from "@metafactor/poe";
import { regressionSettings } from "@metafactor/regression";
import { survivalSettings } from "@metafactor/survival";
import type { Ref } from "@metafactor/task";
import { validationSettings } from "@metafactor/validation";
import { z } from "zod";
import { checkCrossReferences } from "./cross-references";
import { learnerSettings, methodNameSchema } from "./methods";
import {
  censorAtSchema,
  commonScaleSchema,
  joinBySchema,
  preparationShape,
  seedSchema,
  timeUnitSchema,
} from "./shared-keys";
import { validationShape } from "./validation-keys";

export const MAX_STUDIES = 200;

const nameSchema = z.string().min(1).max(1000);
const namesSchema = z.array(nameSchema);

/** An uploaded file. `name` is used only in messages. */
export interface InputFile {
  name: string;
  ref: Ref<Uint8Array>;
}

const inputFileSchema: z.ZodType<InputFile> = z.strictObject({
  name: nameSchema,
  ref: z.strictObject({ blob: z.string().regex(/^[\w:-]{1,200}$/) }),
});

/** Matches a sample whose cell in `column` is one of `values`. */
const conditionSchema = z.strictObject({ column: nameSchema, values: namesSchema.min(1) });

/**
 * A continuous term names its column in `value`. An indicator term is 1 where all `conditions`
 * match.
 */
const termSchema = z.union([
  z.strictObject({ name: nameSchema, conditions: z.array(conditionSchema).min(1) }),
  z.strictObject({ name: nameSchema, value: nameSchema }),
]);

/** A binary outcome has no `time` or `unit`. */
const outcomeSchema = z.strictObject({
  /** One column, or the column for events and the column for censored patients. */
  time: z.union([nameSchema, namesSchema.length(2)]).optional(),
  unit: timeUnitSchema.optional(),
  event: nameSchema,
  eventValue: namesSchema.min(1).optional(),
  favorable: z.boolean().optional(),
  censorAt: censorAtSchema,
  endpoint: nameSchema.optional(),
});

export const studySchema = z.strictObject({
  name: nameSchema,
  expression: z.array(inputFileSchema).min(1).max(10_000),
  features: z.array(inputFileSchema),
  cdf: z.array(inputFileSchema).max(1),
  samples: z.array(inputFileSchema),
  ...preparationShape,
  normalize: transformSettings,
  categorical: namesSchema,
  select: z.array(conditionSchema),
  rename: z.array(z.strictObject({ name: nameSchema, column: nameSchema })),
  outcome: outcomeSchema.optional(),
  normal: z.array(conditionSchema).min(1).optional(),
});

const signatureSchema = z.strictObject({
  study: nameSchema,
  terms: z.array(termSchema).min(1),
  baseline: z.array(conditionSchema).min(1).optional(),
  adjustFor: namesSchema,
  settings: regressionSettings,
});

/**
 * A submitted analysis: plain JSON with all defaults applied, and blob references in place of
 * paths.
 */
export const analysisSchema = z
  .strictObject({
    name: nameSchema,
    seed: seedSchema,
    joinBy: joinBySchema,
    studies: z.array(studySchema).min(1).max(MAX_STUDIES),
    /**
     * Studies given as `stored` under their stored names. The run does not change their latest
     * version.
     */
    reusedStudies: namesSchema.max(MAX_STUDIES).optional(),
    signatures: z.array(signatureSchema),
    factors: z
      .strictObject({
        studies: namesSchema.min(1),
        scale: commonScaleSchema,
        anchors: namesSchema.min(1),
        settings: factorSettings,
        search: searchSettings,
      })
      .optional(),
    /** Present if and only if one of `factors.studies` has follow-up times. */
    survival: z.strictObject({ covariates: namesSchema, settings: survivalSettings }).optional(),
    validation: z.strictObject({ studies: namesSchema.min(1) }).optional(),
    /** The other keys of the file's `validation` section. Unset keys are inferred from the data. */
    appraisal: z.strictObject({
      folds: validationShape.folds,
      repeats: validationShape.repeats,
      baselines: namesSchema.max(20).optional(),
      covariates: namesSchema.optional(),
      subgroups: namesSchema.optional(),
      treatment: nameSchema.optional(),
      settings: validationSettings,
    }),
    geneLists: z
      .array(
        z.strictObject({ name: nameSchema, file: inputFileSchema, set: nameSchema.optional() }),
      )
      .max(200),
    metaSignature: z
      .strictObject({
        studies: namesSchema.min(1),
        strata: namesSchema,
        methods: z.array(methodNameSchema).min(1).optional(),
        settings: learnerSettings,
        poe: poeSettings,
        factors: z.boolean(),
      })
      .optional(),
    geneSets: z.array(inputFileSchema).max(20),
    /**
     * Line numbers for error messages. Must not be part of a task's input, which is its cache key.
     */
    source: z.strictObject({ name: nameSchema, lines: z.record(z.string(), z.int().min(1)) }),
  })
  .superRefine((analysis, context) => {
    for (const { path, message, remedy } of checkCrossReferences(analysis)) {
      context.addIssue({ code: "custom", path, message: `${message} ${remedy}` });
    }
  });

export type Analysis = z.output<typeof analysisSchema>;
export type StudyDefinition = z.output<typeof studySchema>;
export type SignatureDefinition = z.output<typeof signatureSchema>;
export type TermDefinition = z.output<typeof termSchema>;
export type SampleCondition = z.output<typeof conditionSchema>;
export type OutcomeDefinition = z.output<typeof outcomeSchema>;
