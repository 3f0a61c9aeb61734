// Measures how many factors of a default search recur with another seed, and in a patient
// subsample.
import { readFile } from "node:fs/promises";
import { factorSettings, searchFactors, searchSettings } from "@metafactor/factor";
import { readMatrix } from "@metafactor/formats";
import { type Matrix, createIndexMap, createRange, selectColumns } from "@metafactor/matrix";
import { RandomGenerator, deriveSubstream } from "@metafactor/mcmc";
import { createInlineRunner } from "@metafactor/task";
import { formatRecoveredCount, matchFactors } from "../agreement";
import { withPeer } from "../peers/peer";
import type { Benchmark } from "../benchmark";

const COHORT = { name: "A real cohort", variable: "BENCH_COHORT" };
const ANCHORS = 2;
const SUBSAMPLE = 0.9;
const TRIALS = [
  { seeds: [1, 2], patientFraction: 1 },
  { seeds: [3, 4], patientFraction: 1 },
  { seeds: [5, 6], patientFraction: 1 },
  { seeds: [7, 8], patientFraction: SUBSAMPLE },
];

async function searchSubsample(cohort: Matrix, seed: number, patientFraction: number) {
  const { run, load, save } = createInlineRunner();
  const order = new RandomGenerator(deriveSubstream(seed, "patients")).shuffle(
    createRange(cohort.columnIds.length),
  );
  const patients = order.slice(0, Math.round(patientFraction * order.length)).sort((a, b) => a - b);
  const expression = await save(selectColumns(cohort, patients));
  const { fit, convergence } = await searchFactors(
    run,
    { expression, anchors: cohort.rowIds.slice(0, ANCHORS) },
    { ...factorSettings.parse({}), ...searchSettings.parse({}) },
    deriveSubstream(seed, "factors"),
  );
  return { scores: (await load(fit)).scores, converged: convergence.converged };
}

async function compareSearches(
  cohort: Matrix,
  { seeds, patientFraction }: (typeof TRIALS)[number],
) {
  const fits = [
    await searchSubsample(cohort, seeds[0], patientFraction),
    await searchSubsample(cohort, seeds[1], patientFraction),
  ];
  const common = fits[0].scores.columnIds.filter((id) => fits[1].scores.columnIds.includes(id));
  const [first, second] = fits.map(({ scores }) => {
    const indexById = createIndexMap(scores.columnIds);
    return selectColumns(
      scores,
      common.map((id) => indexById.get(id)!),
    );
  });
  return [
    seeds.join(" and "),
    patientFraction === 1 ? "all" : `${100 * patientFraction}%, drawn twice`,
    formatRecoveredCount(matchFactors(first, second)),
    formatRecoveredCount(matchFactors(second, first)),
    `${fits.filter(({ converged }) => converged).length} of 2`,
  ];
}

export default (async () => {
  const rows: string[][] = [];
  await withPeer(COHORT, async (name) => {
    const { matrix } = await readMatrix({ name, bytes: await readFile(name) });
    for (const trial of TRIALS) rows.push(await compareSearches(matrix, trial));
  });
  const header = ["Seeds", "Patients", "First's factors that recur", "Second's", "Converged"];
  return { tables: rows.length > 0 ? [{ header, rows }] : [] };
}) satisfies Benchmark;
