import type { z } from "zod";
import { createInputError } from "./errors";

/** Validates `options` against `schema`, and applies its defaults. */
export function parseOptions<Schema extends z.ZodType>(
  schema: Schema,
  options: unknown,
): z.output<Schema> {
  const result = schema.safeParse(options);
  if (result.success) return result.data;
  throw createInputError(
    ...result.error.issues.map(({ path, message }) => ({
      message: `${path.length > 0 ? `Option ${path.join(".")}: ` : ""}${message}.`,
    })),
  );
}
