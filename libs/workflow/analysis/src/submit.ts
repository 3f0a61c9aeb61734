import {
  createInputError,
  getInputProblems,
  type Problem,
  TokenRejectedError,
} from "@metafactor/errors";
import { factorSettings, searchSettings } from "@metafactor/factor";
import { poeSettings } from "@metafactor/poe";
import { survivalSettings } from "@metafactor/survival";
import type { Ref } from "@metafactor/task";
import { validationSettings } from "@metafactor/validation";
import type { z } from "zod";
import {
  analysisSchema,
  type Analysis,
  type SampleCondition,
  type StudyDefinition,
  type TermDefinition,
} from "./analysis";
import type { AnalysisFile } from "./file-schema";
import { learnerSettings } from "./methods";
import { type ParsedAnalysis, readAnalysis } from "./read-analysis";
import { parseWithProblems } from "./schema-problems";
import { createShortNames } from "./short-names";
import { locateKey, MAX_PROBLEMS, type KeyPath } from "./source";
import { applyStudyOverrides, type StudyFinder, findStoredStudies } from "./stored-studies";

/**
 * Uploads the file at `path`, as written in the analysis file. May throw `node:fs` errors
 * unchanged.
 */
export type FileUploader = (path: string) => Promise<Ref<Uint8Array>>;

const READ_ERROR_REASONS: Partial<Record<string, string>> = {
  ENOENT: "does not exist",
  ENOTDIR: "does not exist",
  EISDIR: "is a directory",
  EACCES: "is not readable",
};

/** Uploads each distinct file once, and returns the analysis in its submitted form. */
export async function submitAnalysis(
  parsed: ParsedAnalysis,
  upload: FileUploader,
  findStudy?: StudyFinder,
): Promise<Analysis> {
  const { content, source } = parsed;
  const stored = await findStoredStudies(parsed, findStudy);
  const refs = await uploadFiles(parsed, upload);
  const names = createShortNames([...refs.keys()]);
  const toInputFile = (path: string) => ({ name: names.get(path)!, ref: refs.get(path)! });

  const declaredStudies = [...content.studies].map(([name, study]) => ({
    ...study,
    name,
    stored: undefined,
    geo: undefined,
    expression: study.expression.map(toInputFile),
    features: study.features.map(toInputFile),
    cdf: study.cdf.map(toInputFile),
    samples: study.samples.map(toInputFile),
    outcome: study.outcome && {
      ...study.outcome,
      time: study.outcome.time?.length === 1 ? study.outcome.time[0] : study.outcome.time,
    },
    select: toConditions(study.select),
    normal: study.normal && toConditions(study.normal),
    rename: [...(study.rename ?? [])].map(([name, column]) => ({ name, column })),
  }));
  const studies = declaredStudies.map((study) =>
    stored.has(study.name) ? applyStudyOverrides(stored.get(study.name)!, study) : study,
  );
  const signatures = [...(content.signatures ?? [])].map(
    ([study, { terms, baseline, adjustFor, ...settings }]) => ({
      study,
      terms: [...terms].map(([name, conditions]) => toTerm(name, toConditions(conditions))),
      baseline: baseline && toConditions(baseline),
      adjustFor,
      settings,
    }),
  );
  const { factors, metaSignature } = content;
  const geneLists = [...(content.geneLists ?? [])].map(([name, list]) => ({
    ...list,
    name,
    file: toInputFile(list.file),
  }));
  const assay = (metaSignature as { panelGenes?: string } | undefined)?.panelGenes;
  const scoredLists = geneLists.filter(({ name }) => name !== assay);
  const terms = signatures.flatMap(({ terms }) => terms);
  const name = createShortNames([source.name]).get(source.name)!;
  const analysis: Analysis = {
    name: content.name ?? name.replace(/(?<=.)\.[^.]*$/, ""),
    seed: content.seed,
    joinBy: content.joinBy,
    studies,
    reusedStudies: [...stored].flatMap(([name, study]) => (name === study.name ? name : [])),
    signatures,
    factors: factors && {
      studies: factors.studies,
      scale: factors.scale,
      anchors: factors.anchors ?? (terms.length > 0 ? terms : scoredLists).map(({ name }) => name),
      settings: pickSection(factorSettings, factors),
      search: pickSection(searchSettings, factors),
    },
    survival: resolveSurvival(content, studies),
    ...resolveValidation(content),
    geneLists,
    metaSignature: metaSignature && {
      studies: metaSignature.studies,
      strata: metaSignature.strata,
      methods: metaSignature.methods,
      settings: pickSection(learnerSettings, metaSignature),
      poe: pickSection(poeSettings, metaSignature),
      factors: metaSignature.factors,
    },
    geneSets: [...new Set(content.geneSets)].map(toInputFile),
    source: { ...source, name },
  };
  const json: unknown = JSON.parse(JSON.stringify(analysis));
  const { data, problems } = parseWithProblems(analysisSchema, json, source);
  if (!data) throw createInputError(...problems);
  return data;
}

/**
 * Resolves the YAML or JSON analysis `text`, whose studies must all be `stored`, for a client
 * without files.
 */
export async function resolveStoredAnalysis(
  text: string,
  findStudy: StudyFinder,
): Promise<Analysis> {
  const parsed = readAnalysis("analysis.yaml", text);
  const remedy = "Use `stored: NAME`, or give the analysis to `metafactor run`.";
  const problem = { message: "Files cannot be read from here.", remedy };
  for (const [name, { geo }] of parsed.content.studies) {
    if (geo)
      throw createInputError({ ...locateKey(parsed.source, ["studies", name, "geo"]), ...problem });
  }
  return submitAnalysis(parsed, () => Promise.reject(createInputError(problem)), findStudy);
}

async function uploadFiles({ content, source }: ParsedAnalysis, upload: FileUploader) {
  const refs = new Map<string, Ref<Uint8Array>>();
  const problems: Problem[] = [];
  for (const [keys, path] of listInputPaths(content)) {
    if (problems.length >= MAX_PROBLEMS) break;
    if (path === undefined || refs.has(path)) continue;
    try {
      refs.set(path, await upload(path));
    } catch (error) {
      if (error instanceof TokenRejectedError) throw error;
      const location = locateKey(source, keys);
      const reason = READ_ERROR_REASONS[String((error as { code?: unknown }).code)];
      if (reason) {
        const remedy = "Correct the path, which is relative to the analysis file.";
        problems.push({ ...location, message: `The file "${path}" ${reason}.`, remedy });
      } else {
        for (const { message, remedy } of getInputProblems(error)) {
          problems.push({ ...location, message: `"${path}": ${message}`, remedy });
        }
      }
    }
  }
  if (problems.length > 0) throw createInputError(...problems);
  return refs;
}

function* listInputPaths(content: AnalysisFile): Generator<[KeyPath, string | undefined]> {
  const { studies, geneSets, geneLists } = content;
  for (const [name, study] of studies) {
    for (const key of ["expression", "features", "samples", "cdf"] as const) {
      for (const [index, path] of study[key].entries()) yield [["studies", name, key, index], path];
    }
  }
  for (const [index, path] of geneSets.entries()) yield [["geneSets", index], path];
  for (const [name, { file }] of geneLists ?? []) yield [["geneLists", name, "file"], file];
}

function toConditions(conditions?: Map<string, string[]>): SampleCondition[] {
  return [...(conditions ?? [])].map(([column, values]) => ({ column, values }));
}

function toTerm(name: string, conditions: SampleCondition[]): TermDefinition {
  const [{ column, values }] = conditions;
  const continuous = conditions.length === 1 && column === "value" && values.length === 1;
  return continuous ? { name, value: values[0] } : { name, conditions };
}

function resolveSurvival(
  { factors, survival }: AnalysisFile,
  studies: StudyDefinition[],
): Analysis["survival"] {
  const hasFollowUpTimes = studies.some(
    ({ name, outcome }) => outcome?.time && factors?.studies.includes(name),
  );
  // Keep an inapplicable `survival` section, so that validation rejects it.
  if (!hasFollowUpTimes && !survival) return undefined;
  return {
    covariates: survival?.covariates ?? [],
    settings: pickSection(survivalSettings, survival ?? {}),
  };
}

function resolveValidation({
  validation,
}: AnalysisFile): Pick<Analysis, "validation" | "appraisal"> {
  const { studies, folds, repeats, baselines, covariates, subgroups, treatment } = validation ?? {};
  const settings = pickSection(validationSettings, validation ?? {});
  return {
    validation: studies && { studies },
    appraisal: { folds, repeats, baselines, covariates, subgroups, treatment, settings },
  };
}

function pickSection<Schema extends z.ZodObject>(
  schema: Schema,
  section: object,
): z.output<Schema> {
  const entries = Object.entries(section).filter(([key]) => key in schema.shape);
  return schema.parse(Object.fromEntries(entries));
}
