// A finished run's models, projected onto stored studies.
import {
  type Analysis,
  formatNameList,
  type StudyDefinition,
  studySchema,
} from "@metafactor/analysis";
import { classifierSettings } from "@metafactor/classifier";
import { createInputError, getInputProblems } from "@metafactor/errors";
import { factorModelLearner, selectableLearners } from "@metafactor/learners";
import { POOLED_STUDY } from "@metafactor/learning";
import { formatCount } from "@metafactor/messages";
import { createExternalValidation } from "@metafactor/resampling";
import { MIN_SAMPLE_COUNT } from "@metafactor/projection";
import type { ResultRecords, Workflow } from "@metafactor/records";
import {
  getByName,
  findStudiesWithDuplicates,
  mergeScreensTask,
  type PreparedStudy,
  prepareStudy,
  screenPair,
} from "@metafactor/study";
import { withStage, type Ref, type TaskRunner } from "@metafactor/task";
import { getHorizons, validationSettings } from "@metafactor/validation";
import { z } from "zod";
import { collectProvenance } from "../outputs/provenance";
import {
  type BenchmarkResult,
  evaluateBenchmarks,
  runBenchmark,
  toDataset,
} from "../stages/validation";
import type { ResultFile } from "../types";
import { type ModelGroup, projectionOutputsTask, type ProjectionRow } from "./projection-outputs";
import { createSavedMethod, type OpenedModel, openModelTask } from "./saved-models";

const DEFAULT_SETTINGS = validationSettings.parse({});

const refSchema = z.strictObject({ blob: z.string().regex(/^[\w:-]{1,200}$/) });

const DEFAULT_METHODS = ["recommended", "cox", "ridge"];

const inputSchema = z.strictObject({
  name: z.string().max(1000),
  /** The id of the run that fitted the models. */
  run: z.string().max(100),
  /** The records of that run. */
  records: refSchema,
  models: z.array(refSchema).min(1).max(100),
  /** By default the primary method of each workflow, `DEFAULT_METHODS` and the comparators. */
  methods: z.array(z.string().max(1000)).max(100).optional(),
  /** Must include every training study of the models, in the version that was used for training. */
  studies: z
    .array(studySchema)
    .max(200)
    .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, "A name repeats"),
  /** The other source studies of that run's signatures. Referencing their blobs retains them if that run is deleted. */
  sources: z.array(studySchema).max(200).optional(),
  /** The entries of `studies` that must not be scored, each with the different version that was requested. */
  superseded: z
    .array(z.strictObject({ name: z.string().max(1000), version: z.string().max(64) }))
    .max(200)
    .optional(),
});

export type ProjectionInput = z.output<typeof inputSchema>;

export interface ProjectionResult {
  files: ResultFile[];
  headlines: { projections: ProjectionRow[] };
  warnings: string[];
  /** A projection only reads stored studies. */
  definedStudies: [];
  provenance: { settings: unknown; inputs: { file: string; sha256: string }[] };
}

export const runProjectionWorkflow: Workflow<ProjectionResult> = async (run, rawInput) => {
  const { data: input, error } = inputSchema.safeParse(rawInput);
  if (!input) {
    const [{ path, message }] = error.issues;
    throw createInputError({
      message: `The projection is not valid at ${path.join(".")}: ${message}`,
    });
  }
  const records: Ref<ResultRecords> = input.records;
  const [opened, { settings, inputs }] = await Promise.all([
    Promise.all(input.models.map((file) => run(openModelTask, { file, records }, "projection"))),
    collectProvenance(run, createValidationAnalysis(input.studies, "symbol"), ""),
  ]);
  const groups = await Promise.all(
    selectModels(opened, input.methods).map((models) => testModels(run, models, input)),
  );
  const evaluationSettings = {
    horizons: opened.find(({ horizons }) => horizons)?.horizons ?? getHorizons(DEFAULT_SETTINGS),
    goodOutcomeYears: classifierSettings.parse({}).goodOutcomeYears,
  };
  const predictions = groups.flatMap((group) => group.predictions);
  const { files, projections, warnings, ...written } = await run(
    projectionOutputsTask,
    {
      records,
      groups: groups.map(({ method, scored, excluded }) => ({ method, scored, excluded })),
      resamplings: await evaluateBenchmarks(run, predictions, evaluationSettings),
      definitions: input.studies,
    },
    "results",
  );
  const provenance = {
    settings: { modelsOfRun: input.run, studies: (settings as { studies: unknown }).studies },
    inputs,
  };
  return {
    result: { files, headlines: { projections }, warnings, provenance, definedStudies: [] },
    records: written.records,
  };
};

/** The selected models, grouped by workflow. Each group starts with its primary model, and ends with the comparators. */
function selectModels(models: OpenedModel[], methods?: string[]): OpenedModel[][] {
  const names = models.map(({ method }) => method);
  const unknown = methods?.filter((method) => !names.includes(method)) ?? [];
  if (unknown.length > 0) {
    throw createInputError({
      message: `The run has no model of ${formatNameList(unknown)}.`,
      remedy: `Choose among ${formatNameList(names, 20)}.`,
    });
  }
  const fitted = models.filter(
    ({ method, isComparator }) => !isComparator && (methods?.includes(method) ?? true),
  );
  if (fitted.length === 0) {
    throw createInputError({
      message: "Only comparators are selected.",
      remedy: "Add a method that the run fitted.",
    });
  }
  const getRank = ({ method }: OpenedModel) =>
    selectableLearners.findIndex(({ name }) => name === method);
  const workflows = Map.groupBy(fitted, ({ method }) => method === factorModelLearner.name);
  return [true, false].flatMap((isFactorModel) => {
    const group = workflows.get(isFactorModel)?.toSorted((a, b) => getRank(a) - getRank(b));
    const comparators = models.filter(({ isComparator }) => isComparator);
    const selected = group?.filter(
      ({ method }, index) => methods || index === 0 || DEFAULT_METHODS.includes(method),
    );
    return selected ? [[...selected, ...comparators]] : [];
  });
}

/** Tests `models`, which share their training studies, in all other studies. */
async function testModels(
  run: TaskRunner,
  models: OpenedModel[],
  { studies, superseded = [] }: ProjectionInput,
): Promise<ModelGroup & Pick<BenchmarkResult, "predictions">> {
  const [{ method, joinBy, studies: training }] = models;
  const absent = training.filter((name) => !studies.some((study) => study.name === name));
  if (absent.length > 0) {
    throw createInputError({
      message: `The training studies ${formatNameList(absent)} are missing from \`studies\`.`,
    });
  }
  const ingest = withStage(run, "ingest");
  const analysis = createValidationAnalysis(studies, joinBy);
  const covariates = [...new Set(models.flatMap((model) => model.covariates))];
  if (covariates.length > 0) analysis.appraisal.covariates = covariates;

  const excluded: ModelGroup["excluded"] = [];
  const excludeStudy = (study: string, reason: string) => {
    excluded.push({ study, note: `Left out. ${reason}` });
    return [];
  };
  const tryPrepare = (name: string, duplicates?: string[]) =>
    prepareStudy(ingest, analysis, getByName(studies, name), duplicates).catch((error: unknown) => {
      if (training.includes(name)) throw error;
      return excludeStudy(name, getInputProblems(error)[0].message);
    });
  const prepared = (await Promise.all(studies.map(({ name }) => tryPrepare(name)))).flat();

  const trained = prepared.filter(({ name }) => training.includes(name));
  const candidates = prepared.flatMap((study) => {
    if (trained.includes(study)) return excludeStudy(study.name, "The model was fitted to it.");
    if (study.name === POOLED_STUDY)
      return excludeStudy(study.name, "Its name is that of the pooled rows of metrics.tsv.");
    const requested = superseded.find(({ name }) => name === study.name);
    if (requested) {
      return excludeStudy(
        study.name,
        `The run was fitted to this version, so it cannot be projected onto version ${requested.version}.`,
      );
    }
    const tumours = study.summary.samples - (study.normals?.length ?? 0);
    if (tumours >= MIN_SAMPLE_COUNT) return study;
    return excludeStudy(
      study.name,
      `It has ${tumours} samples, and a projection needs ${MIN_SAMPLE_COUNT}.`,
    );
  });
  const studiesWithDuplicates = await screenStudies(ingest, trained, candidates);

  const projected = candidates.map(async (unfiltered) => {
    const removed = studiesWithDuplicates.find(({ name }) => name === unfiltered.name);
    if (removed && removed.left < MIN_SAMPLE_COUNT) {
      return excludeStudy(unfiltered.name, `It has the same patients as ${removed.keepers}.`);
    }
    const [study] = removed
      ? [await tryPrepare(unfiltered.name, removed.samples)].flat()
      : [unfiltered];
    if (!study) return [];
    const note = removed
      ? `Without ${formatCount(removed.samples.length, "sample")} of patients in ${removed.keepers}.`
      : "";
    return { unfiltered, study, note };
  });
  const tested = (await Promise.all(projected)).flat();
  const trainingSets = trained.filter(({ outcomes }) => outcomes).map(toDataset);
  const { predictions } = await runBenchmark({
    context: { run: withStage(run, "projection"), seed: 1, pool: [], getFactorSpace: rejectFit },
    training: trainingSets,
    methods: models.map(createSavedMethod),
    resamplings: [createExternalValidation(tested.map(({ study }) => toDataset(study)))],
    randomSignatureCount: trainingSets.length > 0 ? DEFAULT_SETTINGS.randomSignatures : 0,
  });
  return {
    method,
    scored: tested.map(({ unfiltered, note }) => ({ unfiltered, note })),
    // Sorted by study, so that the order does not depend on task completion.
    excluded: studies.flatMap(({ name }) => excluded.filter(({ study }) => study === name)),
    predictions,
  };
}

function rejectFit(): never {
  throw new Error("A saved model is not fitted again.");
}

/**
 * Finds the patients that a study shares with a training study, or with a larger one that has
 * outcomes. No patient is then in both a training and a test set, or pooled twice.
 */
async function screenStudies(
  run: TaskRunner,
  trained: PreparedStudy[],
  candidates: PreparedStudy[],
) {
  const countOutcomes = ({ summary }: PreparedStudy) => summary.outcome?.known ?? 0;
  const screens = candidates
    .toSorted((a, b) => countOutcomes(b) - countOutcomes(a))
    .flatMap((study, index, sorted) =>
      [...trained, ...(countOutcomes(study) > 0 ? sorted.slice(0, index) : [])].map((retained) =>
        screenPair(run, retained, study),
      ),
    );
  const { losses } = await run(mergeScreensTask, await Promise.all(screens));
  return findStudiesWithDuplicates(candidates, losses);
}

/** An analysis with `studies` as its validation studies, so that they are prepared as in `run`. */
function createValidationAnalysis(
  studies: StudyDefinition[],
  joinBy: Analysis["joinBy"],
): Analysis {
  return {
    name: "",
    seed: 0,
    joinBy,
    studies,
    signatures: [],
    geneLists: [],
    geneSets: [],
    validation: { studies: studies.map(({ name }) => name) },
    appraisal: { settings: DEFAULT_SETTINGS },
    source: { name: "stored studies", lines: {} },
  };
}
