import { classifierSettings } from "@metafactor/classifier";
import { factorSettings, searchSettings } from "@metafactor/factor";
import { transformSettings } from "@metafactor/normalize";
import { poeSettings } from "@metafactor/poe";
import { regressionSettings } from "@metafactor/regression";
import { survivalSettings } from "@metafactor/survival";
import { z } from "zod";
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
import { coerceToMap, coerceToText } from "./yaml";

/** A name or cell value as a string, even if YAML parsed it as a number or a boolean. */
export const textSchema = z
  .preprocess(coerceToText, z.string().min(1).max(1000))
  .meta({ scalar: true });

/** Wraps the array schema `items` so that a scalar is accepted as a one-element list. */
export function createListSchema<List extends z.ZodArray>(items: List) {
  const toArray = (value: unknown) =>
    value === undefined || Array.isArray(value) ? value : [value];
  return z.preprocess(toArray, items).meta({ oneOrMany: true });
}

/**
 * A mapping with user-defined keys. Unlike an object, a `Map` preserves key order and `__proto__`.
 */
export function createNamedMapSchema<Value extends z.ZodType>(value: Value, minSize = 1) {
  return z.preprocess(coerceToMap, z.map(z.string().min(1).max(1000), value).min(minSize));
}

const texts = createListSchema(z.array(textSchema));
const nonEmptyTexts = createListSchema(z.array(textSchema).min(1));
const conditions = createNamedMapSchema(nonEmptyTexts);

const outcome = z.strictObject({
  time: createListSchema(z.array(textSchema).min(1).max(2))
    .optional()
    .describe(
      "The column of follow-up times, or two: for events, then for censored patients. Omit it for a binary outcome",
    ),
  unit: timeUnitSchema.optional().describe("The unit of those times"),
  event: textSchema.describe("The column of the event indicator"),
  eventValue: nonEmptyTexts
    .optional()
    .describe("The values that mean the event, if not 1, TRUE or yes"),
  favorable: z
    .boolean()
    .optional()
    .describe("Whether the event of a binary outcome is good, such as a response; default: false"),
  censorAt: censorAtSchema,
  endpoint: textSchema
    .optional()
    .describe("The endpoint's name, such as `relapse`; by default inferred from the column names"),
});

const studyKeys = z.strictObject({
  stored: textSchema
    .optional()
    .describe("A study that an earlier run has stored, as NAME or NAME@VERSION, in place of files"),
  expression: texts.default([]).describe("Files of features by samples; `*` is a wildcard"),
  geo: z
    .string()
    .regex(/^G(SE|DS)\d{1,9}$/, "Give a series' accession, as GSE3494")
    .optional()
    .describe("A GEO series or DataSet to download"),
  features: texts.default([]).describe("Tables from feature id to `symbol`"),
  cdf: createListSchema(z.array(textSchema).max(1))
    .default([])
    .describe("The chip definition file, for CEL files"),
  samples: texts.default([]).describe("Tables that describe the samples"),
  ...preparationShape,
  normalize: createListSchema(transformSettings)
    .default([])
    .describe("Normalisation steps, in order"),
  categorical: texts.default([]).describe("Numeric columns to treat as categorical"),
  select: conditions.optional().describe("Keeps the samples that meet all these conditions"),
  rename: createNamedMapSchema(textSchema)
    .optional()
    .describe("New names for columns, as `new: old`"),
  outcome: outcome.optional().describe("The outcome columns of the sample tables"),
  normal: conditions
    .optional()
    .describe("Marks the samples that meet these conditions as normal tissue"),
});

/** Rewrites `expression: { geo: GSE3494 }` to `geo: GSE3494`. */
function hoistGeoKey(value: unknown): unknown {
  const nested = z
    .looseObject({ expression: z.strictObject({ geo: z.unknown() }) })
    .safeParse(value).data;
  return nested?.expression.geo
    ? { ...nested, ...nested.expression, expression: undefined }
    : value;
}

const study = z.preprocess(
  hoistGeoKey,
  studyKeys.superRefine(
    ({ expression, geo, stored }, context) => {
      if (expression?.length !== 0 || (geo ?? stored) !== undefined) return;
      context.addIssue({
        code: "custom",
        path: ["expression"],
        input: undefined,
        message: "Give a file, or a series as `geo: GSE3494`",
      });
    },
    { when: ({ value }) => typeof value === "object" && value !== null },
  ),
);

const signature = z.strictObject({
  terms: createNamedMapSchema(conditions).describe(
    "Each is 1 where its conditions hold, or `{ value: COLUMN }`",
  ),
  baseline: conditions.optional().describe("Conditions that define the control group"),
  adjustFor: texts.default([]).describe("Columns whose effects are fitted but not reported"),
  ...regressionSettings.shape,
});

const factors = z.strictObject({
  studies: nonEmptyTexts.describe("The discovery cohorts, which are pooled"),
  scale: commonScaleSchema,
  anchors: nonEmptyTexts
    .optional()
    .describe("Terms, gene lists or genes that start the search; default: all terms"),
  ...factorSettings.shape,
  ...searchSettings.shape,
});

const survival = z.strictObject({
  covariates: texts
    .default([])
    .describe("Clinical covariates that are candidates beside the factors"),
  ...survivalSettings.shape,
});

const validation = z.strictObject({
  studies: nonEmptyTexts.optional().describe("External cohorts in which every model is tested"),
  baselines: createListSchema(z.array(textSchema).max(20))
    .optional()
    .describe(
      "Comparator genes or gene lists; default: proliferation, a score of cell-cycle genes",
    ),
  covariates: texts
    .optional()
    .describe(
      "Covariates of the methods clinical and combined, and of the within-cohort clinical model",
    ),
  subgroups: texts.optional().describe("Clinical columns within whose levels a model is tested"),
  treatment: textSchema
    .optional()
    .describe("The column of treatment arms, for the score × treatment interaction test"),
  ...validationShape,
});

const geneList = z.strictObject({
  file: textSchema.describe("Symbols, one a line, with optional weights; or a GMT file"),
  set: textSchema.optional().describe("Which set of a GMT file"),
});

const { sizes, percentiles } = classifierSettings.shape;
const metaSignature = z.strictObject({
  studies: nonEmptyTexts.describe("The cohorts that are pooled. One alone is cross-validated"),
  strata: texts
    .default([])
    .describe("Clinical columns within whose levels the signature is tested"),
  methods: createListSchema(z.array(methodNameSchema).min(1))
    .optional()
    .describe("The learners that are fitted and compared; by default all that are not opt-in"),
  ...learnerSettings.shape,
  sizes: createListSchema(sizes.unwrap()).optional().describe(sizes.description!),
  percentiles: createListSchema(percentiles.unwrap()).optional().describe(percentiles.description!),
  ...poeSettings.shape,
  factors: z.boolean().default(true).describe("Also test factor scores in the held-out studies"),
});

export const analysisFileSchema = z.strictObject({
  name: textSchema.optional().describe("Shown in reports; by default the file's name"),
  seed: seedSchema,
  joinBy: joinBySchema,
  studies: createNamedMapSchema(study).describe("Experiments and cohorts, by name"),
  signatures: createNamedMapSchema(signature, 0)
    .optional()
    .describe("The design of each experiment, by study"),
  factors: factors.optional().describe("The factor search"),
  survival: survival.optional().describe("The search among survival models"),
  validation: validation.optional().describe("How the models are tested"),
  geneLists: createNamedMapSchema(geneList, 0)
    .optional()
    .describe("Published signatures, each giving one score"),
  metaSignature: metaSignature.optional().describe("One prognostic signature from several cohorts"),
  geneSets: createListSchema(z.array(textSchema).max(20))
    .default([])
    .describe("GMT files, for the enrichment of every gene list"),
});

export type AnalysisFile = z.output<typeof analysisFileSchema>;
