// The options with which a single step reproduces the matching stage of `run`.
import { joinBySchema } from "@metafactor/analysis";
import type { DataFile } from "@metafactor/formats";
import { type RandomStream, deriveSubstream } from "@metafactor/mcmc";
import { controlSettings, filterSettings } from "@metafactor/normalize";
import { z } from "zod";
import { openFile } from "../files/expression-files";
import type { FileSource } from "../files/sources";

/** A file option, which the command line gives as a path. */
export const fileOptionSchema = z.custom<FileSource>().optional();

export const geneSelectionShape = {
  features: fileOptionSchema.describe("A table from feature id to `symbol`"),
  joinBy: joinBySchema
    .unwrap()
    .optional()
    .describe("Keep one row for each symbol or each feature id"),
  minMedian: filterSettings.shape.minMedian,
  minRange: filterSettings.shape.minRange,
  controlPrefix: controlSettings.shape.prefix
    .unwrap()
    .optional()
    .describe("The prefix of the ids of control probes (default: AFFX)"),
};

export const controlComponentsShape = { controlComponents: controlSettings.shape.components };

export const studyNameShape = {
  study: z
    .string()
    .min(1)
    .optional()
    .describe("The study's name in an analysis file, to reproduce the results of `run`"),
};

/** Whether `options` sets any key of `shape`. */
export function hasAnyOption(options: Record<string, unknown>, shape: object): boolean {
  return Object.keys(shape).some((key) => options[key] !== undefined);
}

export async function openFeatures({
  features,
}: {
  features?: FileSource;
}): Promise<DataFile | undefined> {
  return features === undefined ? undefined : openFile(features, "features");
}

/** `run` appends the study name to `label`, so that its studies have independent streams. */
export function createStudyStream(
  { seed, study }: { seed: number; study?: string },
  label: string,
): RandomStream {
  return study === undefined ? deriveSubstream(seed, label) : deriveSubstream(seed, label, study);
}

/** The paths among the file options, which no result may overwrite. */
export function getOptionPaths({
  features,
  genes,
}: Partial<Record<"features" | "genes", FileSource>>): string[] {
  return [features, genes].filter((source) => typeof source === "string");
}
