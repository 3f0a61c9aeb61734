import { type Analysis, formatNameList, locateKey } from "@metafactor/analysis";
import { createInputError, type Problem } from "@metafactor/errors";
import { MIN_SAMPLE_COUNT } from "@metafactor/projection";
import { defineTask, type Ref, type TaskRunner } from "@metafactor/task";
import {
  type DuplicateScreenResult,
  type ScreenedPair,
  duplicateScreenTask,
} from "@metafactor/validation";
import { getByName } from "../get-by-name";
import { formatCount } from "../diagnostics/diagnostics";
import type { PreparedStudy } from "../types";

export interface DuplicateScreens {
  studies: [string, string];
  screen: Ref<DuplicateScreenResult>;
}

/** `losses` lists, for each study, the samples whose patients are also in an earlier study. */
export const mergeScreensTask = defineTask({
  kind: "ingest.duplicates",
  service: "ingest",
  async run(screens: DuplicateScreens[], { load, save }) {
    const pairs = await Promise.all(
      screens.map(async ({ studies, screen }) => ({ studies, ...(await load(screen)) })),
    );
    const losses = pairs
      .filter(({ studies: [a, b], matches }) => a !== b && matches.length > 0)
      .map(({ studies: [keeper, study], matches }) => ({
        study,
        keeper,
        samples: [...new Set(matches.map(({ samples }) => samples[1]))],
      }));
    return { pairs: await save<ScreenedPair[]>(pairs), losses };
  },
});

/** Screens two studies for shared patients, who are retained in the first. */
export async function screenPair(
  run: TaskRunner,
  ...pair: [PreparedStudy, PreparedStudy]
): Promise<DuplicateScreens> {
  const refs = pair.map(({ expression, clinical }) => ({ expression, clinical: clinical! }));
  const { screen } = await run(duplicateScreenTask, refs);
  return { studies: [pair[0].name, pair[1].name], screen };
}

/** Names of the training and test cohorts. A patient in several cohorts is retained in the first. */
export function getCohortNames({ factors, metaSignature, validation }: Analysis): string[] {
  const sections = [factors, metaSignature, validation];
  return [...new Set(sections.flatMap((section) => section?.studies ?? []))];
}

/**
 * Screens each pair of cohorts in the same workflow for shared patients, and prepares the later
 * study again without them, so that no patient is in both a training set and a test set.
 */
export async function screenCohorts(
  run: TaskRunner,
  analysis: Analysis,
  prepared: PreparedStudy[],
  prepareWithout: (study: string, samples: string[]) => Promise<PreparedStudy>,
): Promise<{ studies: PreparedStudy[]; duplicates: Ref<ScreenedPair[]> }> {
  const { factors, validation, metaSignature } = analysis;
  const workflows = [
    [...(factors?.studies ?? []), ...(validation?.studies ?? [])],
    metaSignature ? [...metaSignature.studies, ...(validation?.studies ?? [])] : [],
  ];
  const shareWorkflow = (a: string, b: string) =>
    workflows.some((names) => names.includes(a) && names.includes(b));
  const screens = getCohortNames(analysis).flatMap((b, index, names) => {
    const withinScreen = getByName(prepared, b).screen;
    const between = names
      .slice(0, index)
      .filter((a) => shareWorkflow(a, b))
      .map((a) => screenPair(run, getByName(prepared, a), getByName(prepared, b)));
    return withinScreen
      ? [...between, Promise.resolve<DuplicateScreens>({ studies: [b, b], screen: withinScreen })]
      : between;
  });
  const { pairs, losses } = await run(mergeScreensTask, await Promise.all(screens));

  const studiesWithDuplicates = findStudiesWithDuplicates(prepared, losses);
  const problems = studiesWithDuplicates
    .filter(({ left }) => left < MIN_SAMPLE_COUNT)
    .map(({ name, samples, left, keepers }): Problem => ({
      ...locateKey(analysis.source, ["studies", name]),
      message: `The study "${name}" has the same patients as ${keepers}: ${formatCount(samples.length, "duplicate")} (${formatNameList(samples, 3)}) and ${left} others. A model cannot be tested on its training patients.`,
      remedy: `Check its files, or leave it out. It needs ${MIN_SAMPLE_COUNT} patients that no earlier study has.`,
    }));
  if (problems.length > 0) throw createInputError(...problems);

  const studies = prepared.map(async (study) => {
    const exclusion = studiesWithDuplicates.find(({ name }) => name === study.name);
    if (!exclusion) return study;
    const { summary, ...deduplicated } = await prepareWithout(study.name, exclusion.samples);
    const warning = `Left out as duplicates of patients in ${exclusion.keepers}: ${formatCount(exclusion.samples.length, "sample")} (${formatNameList(exclusion.samples, 3)}). A run lists the matched pairs in duplicates.tsv.`;
    const whole = { expression: study.expression, summary: study.summary };
    return {
      ...deduplicated,
      whole,
      summary: { ...summary, warnings: [warning, ...summary.warnings] },
    };
  });
  return { studies: await Promise.all(studies), duplicates: pairs };
}

/**
 * For each study with duplicates: the samples to exclude (all tumours of each such patient), and
 * the number of remaining tumours.
 */
export function findStudiesWithDuplicates(
  prepared: PreparedStudy[],
  losses: { study: string; keeper: string; samples: string[] }[],
) {
  return prepared.flatMap(({ name, summary, normals = [], repeats = [] }) => {
    const studyLosses = losses.filter(({ study }) => study === name);
    const matched = new Set(studyLosses.flatMap(({ samples }) => samples));
    const ofSamePatients = repeats.filter((tumours) => tumours.some((id) => matched.has(id)));
    const samples = [...new Set([...matched, ...ofSamePatients.flat()])];
    const left = summary.samples - normals.length - samples.length;
    const keepers = formatNameList(studyLosses.map(({ keeper }) => keeper));
    return samples.length > 0 ? { name, samples, left, keepers } : [];
  });
}
