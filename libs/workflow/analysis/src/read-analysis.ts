import { createInputError } from "@metafactor/errors";
import { z } from "zod";
import { MAX_STUDIES } from "./analysis";
import { checkCrossReferences, type AnalysisOutline } from "./cross-references";
import {
  analysisFileSchema,
  createListSchema,
  createNamedMapSchema,
  textSchema,
  type AnalysisFile,
} from "./file-schema";
import { parseWithProblems } from "./schema-problems";
import { locateKey, MAX_PROBLEMS, type SourceMap } from "./source";
import { findStoredKeyProblems } from "./stored-studies";
import { coerceToMap, readYaml } from "./yaml";

export interface ParsedAnalysis {
  content: AnalysisFile;
  source: SourceMap;
}

/** Parses and validates `yaml`. Throws one input error with all problems, sorted by line. */
export function readAnalysis(name: string, yaml: string): ParsedAnalysis {
  const { value, source } = readYaml(name, yaml);
  checkStudyCount(value, source);
  const { data, problems } = parseWithProblems(analysisFileSchema, value, source);
  const outline = extractOutline(value);
  for (const { path, ...issue } of outline ? checkCrossReferences(outline) : []) {
    problems.push({ ...locateKey(source, path), ...issue });
  }
  problems.push(...findStoredKeyProblems(value, source));
  if (!data || problems.length > 0) {
    throw createInputError(
      ...problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)).slice(0, MAX_PROBLEMS),
    );
  }
  return { content: data, source };
}

/** Enforces `MAX_STUDIES` early, before schema validation and the per-study database queries. */
function checkStudyCount(value: unknown, source: SourceMap): void {
  const studies = coerceToMap((value as { studies?: unknown } | null)?.studies);
  if (!(studies instanceof Map) || studies.size <= MAX_STUDIES) return;
  throw createInputError({
    ...locateKey(source, ["studies"]),
    message: `\`studies\` has ${studies.size} entries.`,
    remedy: `Give at most ${MAX_STUDIES}.`,
  });
}

const texts = createListSchema(z.array(textSchema)).catch([]);
const optionalTexts = texts.optional();
const anyValue = z.unknown().optional();
/** Extracts the outline, ignoring the errors that `analysisFileSchema` reports. */
const lenientSchema = z.object({
  studies: createNamedMapSchema(
    z
      .object({
        stored: anyValue,
        outcome: z
          .object({
            time: anyValue,
            unit: anyValue,
            event: anyValue,
            eventValue: anyValue,
            favorable: anyValue,
            censorAt: anyValue,
          })
          .optional()
          .catch({}),
      })
      .catch({}),
  ),
  signatures: createNamedMapSchema(
    z.object({ terms: createNamedMapSchema(z.unknown()) }).catch(() => ({ terms: new Map() })),
    0,
  ).catch(() => new Map()),
  factors: z.object({ studies: texts, scale: anyValue, anchors: texts.optional() }).optional(),
  survival: z.object({ covariates: texts }).optional().catch(undefined),
  validation: z
    .object({
      studies: optionalTexts,
      folds: anyValue,
      baselines: optionalTexts,
      covariates: optionalTexts,
      subgroups: optionalTexts,
      treatment: anyValue,
    })
    .optional()
    .catch(undefined),
  geneLists: createNamedMapSchema(z.unknown(), 0).catch(() => new Map()),
  metaSignature: z
    .object({ studies: texts, strata: texts, methods: optionalTexts, panelGenes: anyValue })
    .transform(({ panelGenes, ...section }) => ({ ...section, settings: { panelGenes } }))
    .optional()
    .catch(undefined),
});

function extractOutline(value: unknown): AnalysisOutline | undefined {
  const { data } = lenientSchema.safeParse(value);
  return (
    data && {
      ...data,
      validation: data.validation?.studies && { studies: data.validation.studies },
      appraisal: data.validation,
      geneLists: [...data.geneLists.keys()].map((name) => ({ name })),
      studies: [...data.studies].map(([name, { stored, outcome }]) => ({
        name,
        // A stored study's outcome is checked after its lookup.
        outcome: outcome ?? (stored === undefined ? undefined : {}),
      })),
      signatures: [...data.signatures].map(([study, { terms }]) => ({
        study,
        terms: [...terms.keys()].map((name) => ({ name })),
      })),
    }
  );
}
