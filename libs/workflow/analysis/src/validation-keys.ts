// Schema keys and cross-reference checks for the `validation` and `geneLists` sections.
import { validationSettings } from "@metafactor/validation";
import { z } from "zod";
import type { AnalysisIssue, AnalysisOutline } from "./cross-references";

/** The number of cross-validation folds of a model that needs them. */
export const DEFAULT_FOLD_COUNT = 5;
/** The number of times that a meta-signature of one study is cross-validated. */
export const DEFAULT_REPEAT_COUNT = 5;

export const validationShape = {
  folds: z
    .int()
    .min(0)
    .max(100)
    .refine((folds) => folds !== 1, "It takes two folds or more, or 0 for none.")
    .optional()
    .describe(
      `Cross-validation folds; ${DEFAULT_FOLD_COUNT} for a meta-signature of one study, and for the factor model if there are no validation studies`,
    ),
  repeats: z
    .int()
    .min(1)
    .max(100)
    .optional()
    .describe(
      `Repeats of cross-validation, each with new folds; ${DEFAULT_REPEAT_COUNT} for a meta-signature of one study, and otherwise 1`,
    ),
  ...validationSettings.shape,
};

export interface ValidationOutline {
  folds?: unknown;
  baselines?: string[];
  covariates?: string[];
  subgroups?: string[];
  treatment?: unknown;
}

export function checkValidation(outline: AnalysisOutline): AnalysisIssue[] {
  const { geneLists = [], appraisal = {}, factors, metaSignature, survival } = outline;
  const terms = new Set(outline.signatures.flatMap(({ terms }) => terms.map(({ name }) => name)));
  const covariates = new Set(survival?.covariates);
  const issues: AnalysisIssue[] = [];
  for (const { name } of geneLists) {
    const conflictingKind = terms.has(name) ? "term" : covariates.has(name) && "covariate";
    if (!conflictingKind) continue;
    const message = `"${name}" names both a gene list and a ${conflictingKind}.`;
    issues.push({ path: ["geneLists", name], message, remedy: "Rename one of them." });
  }
  for (const key of ["baselines", "covariates", "subgroups"] as const) {
    const seen = new Set<string>();
    appraisal[key]?.forEach((name, index) => {
      if (!seen.has(name)) return void seen.add(name);
      const path = ["validation", key, index];
      issues.push({ path, message: `"${name}" appears twice.`, remedy: "Remove one." });
    });
  }
  if (metaSignature?.studies.length === 1 && appraisal.folds === 0) {
    issues.push({
      path: ["validation", "folds"],
      message:
        "A meta-signature of one study is tested by cross-validation, so `folds` cannot be 0.",
      remedy: "Use two folds or more, or remove the key.",
    });
  }
  const requestedComparisons =
    appraisal.baselines ?? appraisal.covariates ?? appraisal.subgroups ?? appraisal.treatment;
  if (
    !factors &&
    !metaSignature &&
    !outline.validation &&
    (appraisal.folds || requestedComparisons)
  ) {
    issues.push({
      path: ["validation"],
      message: "There is no model to validate.",
      remedy: "Add `factors` or `metaSignature`.",
    });
  }
  return issues;
}
