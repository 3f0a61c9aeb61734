import {
  type Analysis,
  getMethodNames,
  type InputFile,
  type StudyDefinition,
} from "@metafactor/analysis";
import { findLearner } from "@metafactor/learners";
import type { TaskRunner } from "@metafactor/task";
import { duplicateScreenTask } from "@metafactor/validation";
import { mapInputErrors, locateProblem, awaitAll } from "./diagnostics/map-errors";
import { getByName } from "./get-by-name";
import { ingestGeneSetsTask, matchGeneSetsTask } from "./gene-lists/gene-sets";
import { ingestStudy } from "./ingest/ingest-study";
import { joinStudiesTask } from "./pooling/join-studies";
import { poolForFactorsTask } from "./pooling/pool-for-factors";
import { poolForMetaSignatureTask } from "./pooling/pool-for-meta-signature";
import {
  checkColumnsTask,
  getClinicalSettings,
  findComparators,
  prepareGeneLists,
} from "./gene-lists/prepare-comparators";
import { screenCohorts } from "./pooling/screen-cohorts";
import type { Anchor, FactorCohort, PreparedStudies, PreparedStudy } from "./types";

/** Prepares every input and checks that they can be joined. One error lists all their problems. */
export async function prepareStudies(
  run: TaskRunner,
  analysis: Analysis,
): Promise<PreparedStudies> {
  const locateInFile = <T>({ name }: InputFile, work: Promise<T>) =>
    mapInputErrors(work, (problem) => ({ ...problem, file: name }));
  const locateInAnalysis = <T>(work: Promise<T>) =>
    mapInputErrors(work, (problem) => locateProblem(problem, analysis));

  const [unscreened, sets] = await awaitAll([
    awaitAll(analysis.studies.map((study) => prepareStudy(run, analysis, study))),
    awaitAll(
      analysis.geneSets.map((file) => locateInFile(file, run(ingestGeneSetsTask, file.ref))),
    ),
  ]);
  const { studies, duplicates } = await screenCohorts(run, analysis, unscreened, (name, samples) =>
    prepareStudy(run, analysis, getByName(analysis.studies, name), samples),
  );
  const { covariates, subgroups, treatment } = analysis.appraisal;
  const cohorts = studies.flatMap(({ clinical }) => clinical ?? []);
  const lists = awaitAll(prepareGeneLists(run, analysis, studies, locateInFile));

  const [joined, pool, collections, [geneLists, baselines]] = await awaitAll([
    locateInAnalysis(joinFactorStudies(run, analysis, studies)),
    locateInAnalysis(preparePool(run, analysis, studies)),
    awaitAll(
      analysis.geneSets.map(async (file, index) => {
        const input = { sets: sets[index].sets, studies: studies.map(({ genes }) => genes) };
        return {
          name: file.name,
          ...sets[index],
          matched: await locateInFile(file, run(matchGeneSetsTask, input)),
        };
      }),
    ),
    Promise.all([lists, lists.then((read) => findComparators(run, analysis, studies, read))]),
    locateInAnalysis(run(checkColumnsTask, { cohorts, covariates, subgroups, treatment })),
  ]);
  const warned = studies.map((study) =>
    study.name === analysis.factors?.studies[0] ? withAnchorWarnings(study, joined.anchors) : study,
  );
  return { studies: warned, ...joined, pool, collections, geneLists, baselines, duplicates };
}

async function joinFactorStudies(run: TaskRunner, analysis: Analysis, studies: PreparedStudy[]) {
  const { factors, signatures, validation, geneLists } = analysis;
  if (!factors) return { anchors: [], shared: [] };
  const members = factors.studies.map((name) => getByName(studies, name));
  const cohort = members.length > 1 ? await createPooledCohort(run, members) : members[0];
  const { name, expression, genes, dropped } = cohort;
  const others = new Set([...signatures.map(({ study }) => study), ...(validation?.studies ?? [])]);
  const joined = await run(joinStudiesTask, {
    cohort: { name, expression, genes, dropped },
    others: [...others].map((name) => ({ name, expression: getByName(studies, name).expression })),
    anchors: factors.anchors,
    terms: [...signatures.flatMap(({ terms }) => terms), ...geneLists].map(({ name }) => name),
  });
  return { ...joined, cohort };
}

export async function createPooledCohort(
  run: TaskRunner,
  studies: PreparedStudy[],
): Promise<FactorCohort> {
  const members = studies.map(({ name, expression, genes, controls, covariates, normals }) => ({
    name,
    expression,
    genes,
    controls,
    covariates,
    normals,
  }));
  return {
    name: studies.map(({ name }) => name).join(" + "),
    ...(await run(poolForFactorsTask, { members })),
  };
}

function withAnchorWarnings(study: PreparedStudy, anchors: Anchor[]): PreparedStudy {
  const anchorWarnings = anchors
    .filter(({ hidesGene }) => hidesGene)
    .map(
      ({ name }) =>
        `The anchor "${name}" is a term, so the gene of that name is excluded from the factor search. Rename the term to include the gene.`,
    );
  return {
    ...study,
    summary: { ...study.summary, warnings: [...study.summary.warnings, ...anchorWarnings] },
  };
}

async function preparePool(run: TaskRunner, { metaSignature }: Analysis, studies: PreparedStudy[]) {
  if (!metaSignature) return undefined;
  return run(poolForMetaSignatureTask, {
    studies: metaSignature.studies.map((name) => {
      const { expression, outcomes, normals, repeats, strata } = getByName(studies, name);
      return { name, expression, outcomes, normals, repeats, strata };
    }),
    goodOutcomeYears: metaSignature.settings.goodOutcomeYears,
    strata: metaSignature.strata,
    needsCommonGenes: getMethodNames(metaSignature).some(
      (name) => findLearner(name)!.selectsFrom === "common genes",
    ),
  });
}

/** If samples within a cohort are duplicates, resolves its samples again with one outcome per patient. */
export async function prepareStudy(
  run: TaskRunner,
  analysis: Analysis,
  study: StudyDefinition,
  duplicates?: string[],
): Promise<PreparedStudy> {
  const { name } = study;
  const signature = analysis.signatures.find(({ study }) => study === name);
  const { factors, survival, metaSignature } = analysis;
  const settings = {
    joinBy: analysis.joinBy,
    design: signature && {
      terms: signature.terms,
      baseline: signature.baseline,
      adjustFor: signature.adjustFor,
    },
    covariates: factors?.studies.includes(name) ? survival?.covariates : undefined,
    strata: metaSignature?.studies.includes(name) ? metaSignature.strata : undefined,
    clinical: getClinicalSettings(analysis, name),
    duplicates,
  };
  const ingest = (matched?: string[][]) =>
    mapInputErrors(ingestStudy(run, study, { ...settings, matched }), (problem) =>
      locateProblem(problem, analysis, study),
    );
  const first = await ingest();
  const { expression, clinical, outcomes, repeats = [] } = first;
  if (!clinical || !outcomes) return { name, ...first };
  const { screen, within } = await run(duplicateScreenTask, [{ expression, clinical }]);
  const groupBySample = new Map(repeats.flatMap((group) => group.map((sample) => [sample, group])));
  const newPairs = within.filter(([a, b]) => !groupBySample.get(a)?.includes(b));
  return { name, ...(newPairs.length > 0 ? await ingest(newPairs) : first), screen };
}
