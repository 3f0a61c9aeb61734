import { z } from "zod";

export interface CovariateColumn {
  name: string;
  /** A string is a level, and null is a missing value. */
  values: (number | string | null)[];
  /** What a difference of 1 means, such as `10 years`. */
  unit?: string;
}

/** Clinical covariates in a coding that is common to all studies. */
export interface CovariateTable {
  samples: string[];
  columns: CovariateColumn[];
}

/** A column of the design matrix: a numeric covariate, an indicator of `level`, or the expression score. */
const termSchema = z.object({
  /** Absent for the expression score. */
  covariate: z.string().optional(),
  unit: z.string().optional(),
  level: z.string().optional(),
  referenceLevel: z.string().optional(),
  /** In the training patients. */
  mean: z.number(),
  /** The standard deviation within studies. */
  standardDeviation: z.number().positive(),
  /** The number of training studies in which the term varies. */
  studyCount: z.int(),
  /** The log hazard or odds ratio for a difference of 1. */
  coefficient: z.number(),
  standardError: z.number(),
});

export const covariateModelSchema = z
  .object({
    terms: z.array(termSchema),
    /** Terms × terms, row-major: the correlation within studies. */
    correlation: z.array(z.number()),
  })
  .refine(({ terms, correlation }) => correlation.length === terms.length * terms.length);

export type CovariateModel = z.output<typeof covariateModelSchema>;
export type ModelTerm = CovariateModel["terms"][number];
export type TermDefinition = Pick<ModelTerm, "covariate" | "unit" | "level" | "referenceLevel">;

export interface CovariateCohort {
  samples: string[];
  covariates?: CovariateTable;
  /** The expression score of each of `samples`, in standard deviations. NaN is a missing value. */
  score?: Float64Array;
}

export function getCovariateNames({ terms }: CovariateModel): string[] {
  return [...new Set(terms.flatMap(({ covariate }) => covariate ?? []))];
}
