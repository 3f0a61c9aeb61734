// Keys whose schema is the same in the analysis file and in the submitted analysis.
import { expressionFormatSchema } from "@metafactor/formats";
import { controlSettings, filterSettings } from "@metafactor/normalize";
import { z } from "zod";

export const timeUnitSchema = z.enum(["days", "weeks", "months", "years"]);
export type TimeUnit = z.output<typeof timeUnitSchema>;

export const joinBySchema = z
  .enum(["symbol", "feature"])
  .default("symbol")
  .describe("What identifies a gene across studies");
export type JoinBy = z.output<typeof joinBySchema>;

export const seedSchema = z.int().min(0).default(1).describe("The random seed");

export const platformSchema = z
  .string()
  .regex(/^GPL\d{1,9}$/, "Give a platform's accession, as GPL96")
  .describe("Keeps the samples of one of a GEO series' platforms");

export const preparationShape = {
  transposed: z.boolean().default(false).describe("The expression file has samples in rows"),
  format: expressionFormatSchema.optional(),
  platform: platformSchema.optional(),
  filter: filterSettings
    .prefault({})
    .describe("Removes features with low expression or a small range"),
  controls: controlSettings.prefault({}).describe("Artefact controls, from the control probes"),
};

export const censorAtSchema = z
  .number()
  .positive()
  .optional()
  .describe("Follow-up ends at this time, in the same unit");

export const commonScaleSchema = z
  .enum(["standardized", "poe"])
  .default("standardized")
  .describe("The scale on which several cohorts are pooled");
