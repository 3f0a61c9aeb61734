import { scoreForest } from "@metafactor/forest";
import { RandomGenerator } from "@metafactor/mcmc";
import {
  computeHeldOutC,
  drawCohort,
  REFERENCE_SETTINGS,
  referenceProblems,
} from "../../../libs/methods/forest/src/test/simulations";
import { fitForest } from "../../../libs/methods/forest/src/train";
import type { Benchmark, PeerComparison } from "../benchmark";
import { formatDimensions } from "../inputs";
import { timeInSubprocess } from "../measure";
import { withPeer } from "../peers/peer";
import { type ForestProblem, RANGER_PEER, runRanger } from "../peers/ranger";

/** The cost of ranger's log-rank splits is quadratic in the patients, so the survival problem is smaller. */
const TIMED_PROBLEMS = [
  { isBinary: false, patientCount: 400, treeCount: 200 },
  { isBinary: true, patientCount: 2000, treeCount: 500 },
];

export function runForest({ training, test, settings }: ForestProblem) {
  const model = fitForest([training], settings, new RandomGenerator("forest"));
  return scoreForest(model, test.values).risk;
}

async function compareForests(problem: ForestProblem) {
  const ours = await timeInSubprocess(runForest, problem);
  const theirs = await withPeer(RANGER_PEER, (rscript) => runRanger(rscript, problem));
  const concordances = [ours, theirs].map((result) =>
    result ? computeHeldOutC(result.output, problem.test).toFixed(4) : "absent",
  );
  return { ours: ours.cost, theirs: theirs?.cost, concordances };
}

export default (async () => {
  const comparisons: PeerComparison[] = [];
  for (const { isBinary, patientCount, treeCount } of TIMED_PROBLEMS) {
    const [training, test] = ["training", "test"].map((stream) =>
      drawCohort(stream, patientCount, { signal: "linear", isBinary, geneCount: 500 }),
    );
    const settings = { treeCount, candidateCount: 23, minLeafSize: 5 };
    const { concordances, ...costs } = await compareForests({ training, test, settings });
    comparisons.push({
      ...costs,
      work: `${isBinary ? "Probability" : "Survival"} forest, ${formatDimensions(training.values)}, ${treeCount} trees`,
      peer: RANGER_PEER,
      target: 3,
      notes: [`Held-out C: ours ${concordances[0]}, ranger ${concordances[1]}.`],
    });
  }
  // The test of libs/methods/forest has ranger's column of this table.
  const rows: string[][] = [];
  for (const { name, drawCohorts } of referenceProblems) {
    const problem = { ...drawCohorts(), settings: REFERENCE_SETTINGS };
    rows.push([name, ...(await compareForests(problem)).concordances]);
  }
  return { comparisons, tables: [{ header: ["Simulation", "Held-out C: ours", "ranger"], rows }] };
}) satisfies Benchmark;
