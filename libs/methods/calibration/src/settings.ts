import { z } from "zod";

export const DEFAULT_HORIZON_YEARS = 5;

export const horizonSchema = z.number().positive().max(100);

export const horizonListSchema = z
  .array(horizonSchema)
  .min(1)
  .max(10)
  .refine((horizons) => new Set(horizons).size === horizons.length, "A horizon appears twice");
