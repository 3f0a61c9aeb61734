import { z } from "zod";
import { analysisFileSchema } from "./file-schema";

type JsonSchema = z.core.JSONSchema.BaseSchema;

/** The analysis file's JSON Schema, for editors. */
export function createAnalysisJsonSchema(): JsonSchema {
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "metafactor analysis",
    ...toJsonSchema(analysisFileSchema),
  };
}

function toJsonSchema(schema: z.core.$ZodType): JsonSchema {
  const result = z.toJSONSchema(schema, {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
    override: ({ zodSchema, jsonSchema }) => {
      const { def } = zodSchema._zod;
      const inner = def.type === "pipe" ? (def.out as z.core.$ZodTypes)._zod.def : def;
      if (inner.type === "map") {
        Object.assign(jsonSchema, {
          type: "object",
          additionalProperties: toJsonSchema(inner.valueType),
        });
      }
    },
  });
  delete result.$schema;
  // Expand the `scalar` and `oneOrMany` metadata, which mark coercions that zod cannot export.
  return JSON.parse(JSON.stringify(result), (_, value: JsonSchema | null) => {
    if (value?.scalar === true) {
      return { ...value, scalar: undefined, type: ["string", "number", "boolean"] };
    }
    if (value?.oneOrMany !== true) return value;
    const { description, default: defaultValue, type, items, minItems, maxItems } = value;
    return {
      description,
      default: defaultValue,
      anyOf: [items, { type, items, minItems, maxItems }],
    };
  }) as JsonSchema;
}
