import { formatNameList } from "@metafactor/analysis";
import {
  type ClinicalVariable,
  findCommonGenes,
  countClasses,
  getLevels,
  classifyPatientOutcomes,
} from "@metafactor/classifier";
import type { Problem } from "@metafactor/errors";
import { getTumorIds } from "@metafactor/learning";
import { selectColumnsById } from "@metafactor/matrix";
import { defineTask } from "@metafactor/task";
import { createNoCommonGenesProblem, findSampleSizeProblems } from "./pool-problems";
import { throwIfErrors, createSettingLocation } from "../diagnostics/problems";
import type { PreparedPool, PreparedStudy } from "../types";

const MAX_LEVELS = 10;

export interface PoolInput {
  studies: Pick<
    PreparedStudy,
    "name" | "expression" | "outcomes" | "normals" | "repeats" | "strata"
  >[];
  goodOutcomeYears: number;
  strata: string[];
  /** Whether a method of Shen et al. is selected, which needs common genes and both outcome classes. */
  needsCommonGenes: boolean;
}

/**
 * Finds the common genes and classifies outcomes as poor or good. Throws if the studies cannot be
 * pooled.
 */
export const poolForMetaSignatureTask = defineTask<PoolInput, PreparedPool>({
  kind: "ingest.pool",
  service: "ingest",
  async run(input, { load, save }) {
    const studies = await Promise.all(
      input.studies.map(async (study) => {
        const matrix = await load(study.expression);
        const patients = classifyPatientOutcomes(
          getTumorIds(matrix, study.normals),
          await load(study.outcomes!),
          input.goodOutcomeYears,
          study.repeats,
        );
        const labels = study.strata ? await load(study.strata) : [];
        return { ...study, matrix, patients, labels, ...countClasses(patients) };
      }),
    );
    const genes = findCommonGenes(studies.map(({ matrix }) => matrix.rowIds));
    const variables = input.strata.map((name, index) => ({
      name,
      labels: studies.map(({ labels }) => labels[index]),
    }));
    throwIfErrors([
      ...findSampleSizeProblems(
        studies.map(({ name, patients }) => ({ name, ...patients })),
        "metaSignature",
      ),
      ...(genes.length > 0 ? [] : [createNoCommonGenesProblem(studies, "metaSignature")]),
      ...(input.needsCommonGenes ? findClassProblems(studies, input.goodOutcomeYears) : []),
      ...variables.flatMap(findLevelProblems),
    ]);

    return {
      commonGenes: genes.length,
      allGenes: new Set(studies.flatMap(({ matrix }) => matrix.rowIds)).size,
      variables: await save(variables),
      studies: await Promise.all(
        studies.map(async ({ name, expression, normals, matrix, patients, poor, good }) => ({
          name,
          poor,
          good,
          tumours: patients.samples.length,
          patients: await save(patients),
          expression: normals
            ? await save(selectColumnsById(matrix, patients.samples))
            : expression,
        })),
      ),
    };
  },
});

/** Two studies, or the only one, must have both outcome classes, so that every training set has both. */
function findClassProblems(
  studies: { name: string; poor: number; good: number }[],
  years: number,
): Problem[] {
  const singleClassStudies = studies.filter(({ poor, good }) => poor === 0 || good === 0);
  if (studies.length - singleClassStudies.length >= Math.min(2, studies.length)) return [];
  return [
    {
      ...createSettingLocation("metaSignature", "goodOutcomeYears"),
      message: `${studies.length > 1 ? "At least two studies" : "The study"} must have both poor and good outcomes, but in ${formatNameList(singleClassStudies.map(({ name }) => name))} nobody was followed for ${years} years without an event.`,
      remedy: "Lower `goodOutcomeYears`, or check the outcome's columns and unit.",
    },
  ];
}

function findLevelProblems(variable: ClinicalVariable, index: number): Problem[] {
  const levels = getLevels(variable);
  const createProblems = (message: string, remedy: string) => [
    { ...createSettingLocation("metaSignature", "strata", index), message, remedy },
  ];
  const name = formatNameList([variable.name]);
  if (levels.length === 0) {
    return createProblems(
      `No study has values in a column ${name}.`,
      "Correct the name, or give the column this name in each study with `rename`.",
    );
  }
  if (levels.length === 1 || levels.length > MAX_LEVELS) {
    return createProblems(
      `Strata need from 2 to ${MAX_LEVELS} levels, and ${name} has ${formatNameList(levels)}.`,
      "Use a column of a few labels, such as node status.",
    );
  }
  const caseVariants = levels.filter((level) =>
    levels.some((other) => other !== level && other.toLowerCase() === level.toLowerCase()),
  );
  return caseVariants.some(({ length }) => length > 2)
    ? createProblems(
        `In ${name}, ${formatNameList(caseVariants)} differ only in letter case.`,
        "Use one spelling.",
      )
    : [];
}
