// Prepares the comparators of a model: gene lists, single genes and clinical covariates.
import {
  type Analysis,
  type InputFile,
  formatNameList,
  locateKey,
  findNearestName,
} from "@metafactor/analysis";
import { createInputError, type Problem } from "@metafactor/errors";
import { defineTask, type Ref, type TaskRunner } from "@metafactor/task";
import type { ClinicalData } from "@metafactor/validation";
import type { ClinicalSettings } from "../clinical/clinical";
import { getLevels } from "../samples/column";
import { findComparatorGeneTask, ingestGeneListTask } from "./gene-lists";
import { PROLIFERATION_NAME } from "./proliferation";
import { throwIfErrors, createSettingLocation } from "../diagnostics/problems";
import { getCohortNames } from "../pooling/screen-cohorts";
import type { PreparedList, PreparedStudy } from "../types";

const MAX_LEVELS = 10;

export function getClinicalSettings(
  analysis: Analysis,
  study: string,
): ClinicalSettings | undefined {
  if (!getCohortNames(analysis).includes(study)) return undefined;
  const { appraisal, survival, metaSignature } = analysis;
  const also = { covariates: survival?.covariates ?? [], subgroups: metaSignature?.strata ?? [] };
  const { covariates, subgroups, treatment } = appraisal;
  return { covariates, subgroups, treatment, also };
}

export function prepareGeneLists(
  run: TaskRunner,
  analysis: Analysis,
  studies: PreparedStudy[],
  locateInFile: <T>(file: InputFile, work: Promise<T>) => Promise<T>,
): Promise<PreparedList>[] {
  return analysis.geneLists.map(async ({ name, file, set }) => {
    const reading = run(ingestGeneListTask, {
      name,
      file: file.ref,
      gmt: set !== undefined || /\.gmt(\.|$)/i.test(file.name) ? { set } : undefined,
      studies: getScoredStudies(analysis, studies),
      needed: analysis.factors?.studies ?? [],
    });
    return { name, ...(await locateInFile(file, reading)) };
  });
}

/** The weights of each comparator. The default is omitted if no cohort has any of its genes. */
export async function findComparators(
  run: TaskRunner,
  analysis: Analysis,
  studies: PreparedStudy[],
  lists: PreparedList[],
): Promise<Pick<PreparedList, "name" | "weights">[]> {
  const requestedNames = analysis.appraisal.baselines;
  if (getCohortNames(analysis).length === 0) return [];
  const comparators = await Promise.all(
    (requestedNames ?? [PROLIFERATION_NAME]).map(async (name) => {
      const list = lists.find((list) => list.name === name);
      if (list) return { name, weights: list.weights, guess: undefined };
      return {
        name,
        ...(await run(findComparatorGeneTask, {
          name,
          studies: getScoredStudies(analysis, studies),
        })),
      };
    }),
  );
  const problems = comparators.flatMap(({ name, weights, guess }, index): Problem[] => {
    if (weights || !requestedNames) return [];
    const suggestion =
      findNearestName(
        name,
        lists.map(({ name }) => name),
      ) ?? guess;
    return [
      {
        ...locateKey(analysis.source, ["validation", "baselines", index]),
        message: `The baseline "${name}" is neither a gene list nor a gene that a cohort keeps.`,
        remedy: suggestion ? `Did you mean "${suggestion}"?` : "Choose another.",
      },
    ];
  });
  if (problems.length > 0) throw createInputError(...problems);
  return comparators.flatMap(({ name, weights }) => (weights ? { name, weights } : []));
}

/** Checks that each of `covariates` and `subgroups` is a usable column of at least one cohort. */
export const checkColumnsTask = defineTask({
  kind: "ingest.validation-columns",
  service: "ingest",
  async run(
    input: { cohorts: Ref<ClinicalData>[]; treatment?: string } & Partial<
      Record<"covariates" | "subgroups", string[]>
    >,
    { load },
  ) {
    const cohorts = await Promise.all(input.cohorts.map(load));
    const problems = (["covariates", "subgroups"] as const).flatMap((key) =>
      (input[key] ?? []).flatMap((name, index): Problem[] => {
        const location = createSettingLocation("validation", key, index);
        const columns = cohorts
          .flatMap((cohort) => [...cohort[key]])
          .filter((column) => column.name === name);
        const labels = columns.flatMap((column) => ("labels" in column ? column.labels : []));
        const levels = getLevels(labels);
        if (columns.length === 0) {
          const message = `No cohort has a usable column ${formatNameList([name])}.`;
          const remedy = "Correct the name, or give the column this name with `rename`.";
          return [{ ...location, message, remedy }];
        }
        if (levels.length <= MAX_LEVELS) return [];
        const message = `Subgroups have at most ${MAX_LEVELS} levels, and ${formatNameList([name])} has ${formatNameList(levels)}.`;
        return [{ ...location, message, remedy: "Use a column of a few labels." }];
      }),
    );
    throwIfErrors([...problems, ...findTreatmentProblems(input.treatment, cohorts)]);
    return null;
  },
});

function findTreatmentProblems(name: string | undefined, cohorts: ClinicalData[]): Problem[] {
  const levels = cohorts.map(({ treatment }) => getLevels(treatment?.labels ?? []));
  const arms = levels.reduce((a, b) => (b.length > a.length ? b : a), []);
  if (name === undefined || (arms.length >= 2 && arms.length <= MAX_LEVELS)) return [];
  return [
    {
      ...createSettingLocation("validation", "treatment"),
      message:
        arms.length === 0
          ? `No cohort has a usable column ${formatNameList([name])}.`
          : `The interaction test needs from 2 to ${MAX_LEVELS} arms within a cohort, and the cohort with the most levels of ${formatNameList([name])} has ${formatNameList(arms)}.`,
      remedy: "Name a column of treatment arms, or give the column this name with `rename`.",
    },
  ];
}

/** The studies in which gene lists are scored: the cohorts or, if there are none, all studies. */
function getScoredStudies(analysis: Analysis, studies: PreparedStudy[]) {
  const names = getCohortNames(analysis);
  return studies
    .filter(({ name }) => names.length === 0 || names.includes(name))
    .map(({ name, expression, genes }) => ({ name, expression, genes }));
}
