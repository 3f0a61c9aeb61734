// Studies that an earlier run has stored, given as `stored: NAME` in place of files.
import { createInputError, MetafactorError, type Problem } from "@metafactor/errors";
import { z } from "zod";
import { type StudyDefinition, studySchema } from "./analysis";
import { createNamedMapSchema } from "./file-schema";
import type { ParsedAnalysis } from "./read-analysis";
import { locateKey, type SourceMap } from "./source";
import { formatNameList } from "./suggest";

/** `QueryService.GetStudy`, for NAME or NAME@VERSION. */
export type StudyFinder = (study: string) => Promise<StoredStudy>;

export interface StoredStudy {
  study: { name: string };
  definitionJson: string;
}

/** Keys that may override a stored study's, since they affect only its sample tables. */
const OVERRIDABLE_KEYS = ["select", "rename", "categorical", "outcome", "normal"] as const;
const IMMUTABLE_KEYS = [
  "expression",
  "geo",
  "features",
  "cdf",
  "samples",
  "transposed",
  "format",
  "platform",
  "normalize",
  "filter",
  "controls",
];

const studiesSchema = z.object({ studies: createNamedMapSchema(z.looseObject({}).catch({})) });

/**
 * Reports keys that conflict with `stored`. `file` is the raw YAML value, before defaults are
 * applied.
 */
export function findStoredKeyProblems(file: unknown, source: SourceMap): Problem[] {
  return [...(studiesSchema.safeParse(file).data?.studies ?? [])].flatMap(([name, study]) =>
    IMMUTABLE_KEYS.filter((key) => "stored" in study && key in study).map((key) => ({
      ...locateKey(source, ["studies", name, key]),
      message: `A stored study keeps the files and preparation that it had, so it takes no \`${key}\`.`,
      remedy: `Remove it, or remove \`stored\`. These may be given: ${OVERRIDABLE_KEYS.join(", ")}.`,
    })),
  );
}

export function readStoredStudy({ study: { name }, definitionJson }: StoredStudy): StudyDefinition {
  const { data } = studySchema.safeParse({ ...(JSON.parse(definitionJson) as object), name });
  if (data) return data;
  throw createInputError({
    message: `The study ${formatNameList([name])} was stored in a form that this release cannot read.`,
    remedy: "Use the release that stored it, or give its files again.",
  });
}

/**
 * Looks up the stored studies, keyed by their names in the analysis. Throws one error for all
 * failures.
 */
export async function findStoredStudies(
  { content, source }: ParsedAnalysis,
  findStudy: StudyFinder | undefined,
): Promise<Map<string, StudyDefinition>> {
  const studies = new Map<string, StudyDefinition>();
  const problems: Problem[] = [];
  for (const [name, entry] of content.studies) {
    if (entry.stored === undefined) continue;
    try {
      if (!findStudy) throw createInputError({ message: "There are no stored studies here." });
      const study = readStoredStudy(await findStudy(entry.stored));
      studies.set(name, study);
      const overriddenKey = OVERRIDABLE_KEYS.find((key) =>
        key === "categorical" ? entry[key][0] : entry[key],
      );
      // The modified study would become the name's latest version, and change every later analysis.
      if (overriddenKey && name === study.name) {
        throw createInputError({
          message: `With \`${overriddenKey}\`, this is no longer the study that is stored as ${formatNameList([name])}.`,
          remedy: "Give it another name in this analysis.",
        });
      }
    } catch (error) {
      const isUserError =
        error instanceof MetafactorError && ["input", "not-found"].includes(error.code);
      if (!isUserError) throw error;
      const location = locateKey(source, ["studies", name, "stored"]);
      problems.push(...error.problems.map((problem) => ({ ...problem, ...location })));
    }
  }
  if (problems.length > 0) throw createInputError(...problems);
  return studies;
}

/**
 * Applies `overrides`: `select` adds conditions, `rename` and `categorical` merge, and other keys
 * replace.
 */
export function applyStudyOverrides(
  stored: StudyDefinition,
  overrides: StudyDefinition,
): StudyDefinition {
  const overriddenNames = new Set(overrides.rename.map(({ name }) => name));
  const retainedRenames = stored.rename.filter(({ name }) => !overriddenNames.has(name));
  return {
    ...stored,
    name: overrides.name,
    select: [...stored.select, ...overrides.select],
    rename: [...retainedRenames, ...overrides.rename],
    categorical: [...new Set([...stored.categorical, ...overrides.categorical])],
    outcome: overrides.outcome ?? stored.outcome,
    normal: overrides.normal ?? stored.normal,
  };
}
