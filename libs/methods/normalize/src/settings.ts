import { z } from "zod";

export const transformSchema = z.enum([
  "floor",
  "log2",
  "quantile",
  "tmm",
  "log-cpm",
  "loess",
  "rma",
  "median-center",
  "scale",
  "median-center-samples",
  "none",
]);

/** The steps that leave values on a log scale. */
export const LOG_STEPS: NormalizationStep[] = ["log2", "log-cpm", "loess", "rma"];

/** A list of normalization steps, validated for their order. */
export const transformSettings = z.array(transformSchema).superRefine((steps, context) => {
  const addIssue = (message: string) => context.addIssue({ code: "custom", message });
  const lateStep = steps.find(
    (step, index) =>
      index > 0 &&
      (["rma", "loess", "tmm"].includes(step) ||
        (step === "log-cpm" && steps[index - 1] !== "tmm")),
  );
  const earlyStep = steps.find(
    (step, index) => /^(median-center|scale)/.test(step) && index < steps.indexOf("log2"),
  );
  if (new Set(steps).size < steps.length) addIssue("Give each step once");
  else if (steps.filter((step) => LOG_STEPS.includes(step)).length > 1) {
    addIssue(`Give only one of ${LOG_STEPS.join(", ")}, since each takes logarithms`);
  } else if (lateStep) addIssue(`Put ${lateStep} first, since it needs the raw values`);
  else if (earlyStep) addIssue(`Put ${earlyStep} after log2, since it needs logarithms`);
  else if (steps.includes("floor") && steps.indexOf("log2") < steps.indexOf("floor"))
    addIssue("Follow floor with log2");
  else if (steps[0] === "tmm" && steps[1] !== "log-cpm") addIssue("Follow tmm with log-cpm");
});

export const filterSettings = z.strictObject({
  minCount: z
    .number()
    .min(0)
    .optional()
    .describe("With log-cpm, keep genes that have about this many reads in a group of samples"),
  minMedian: z.number().optional().describe("Keep features whose median is at least this"),
  minRange: z
    .number()
    .min(0)
    .optional()
    .describe("Keep features whose largest and smallest values differ by at least this"),
});

export const controlSettings = z.strictObject({
  prefix: z.string().min(1).default("AFFX").describe("Prefix of the ids of control probes"),
  components: z
    .int()
    .min(0)
    .max(20)
    .optional()
    .describe("Principal components of the control probes: 3 in an experiment, 4 in a cohort"),
});

export type NormalizationStep = z.output<typeof transformSchema>;
export type FilterSettings = z.output<typeof filterSettings>;
