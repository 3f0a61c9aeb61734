import { expect, it } from "vitest";
import { z } from "zod";
import { createAnalysisJsonSchema } from "./json-schema";

const schema = z.fromJSONSchema(createAnalysisJsonSchema());
const createAnalysis = (study) => ({
  studies: { a: study },
  signatures: { a: { terms: { t: { hours: [1, 2], drug: "x" } }, chains: 3 } },
});

it("accepts and rejects the same analyses as the reader", () => {
  expect(schema.safeParse(createAnalysis({ expression: "x", samples: "s" })).success).toBe(true);
  expect(schema.safeParse(createAnalysis({ expression: "x", sample: "s" })).success).toBe(false);
  expect(schema.safeParse(createAnalysis({ expression: "x", geo: "3494" })).success).toBe(false);
  expect(schema.safeParse(createAnalysis({ geo: "GSE3494" })).success).toBe(true);
  expect(schema.safeParse({}).success).toBe(false);
});
