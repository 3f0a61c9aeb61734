// Tuned ridge Cox regression on the ovarian cohorts' common genes, stratified by study, against cv.glmnet.
import { computeLinearScore, type PoolCohort, poolStudies } from "@metafactor/classifier";
import { fitTunedRidge } from "@metafactor/ridge";
import type { Benchmark } from "../benchmark";
import { readCommonGeneCohorts } from "../cohorts";
import { formatNumber } from "../markdown";
import { timeInSubprocess } from "../measure";
import { GLMNET_PEER, runGlmnet } from "../peers/glmnet";
import { computeMeanConcordance } from "../peers/held-out";
import { withPeer } from "../peers/peer";

/** Every third cohort is held out, to compare the accuracy of the tuned models. */
const isHeldOut = (_: unknown, index: number) => index % 3 === 2;

export function tuneRidge(cohorts: PoolCohort[]) {
  return fitTunedRidge(poolStudies(cohorts)).weights;
}

export default (async () => {
  const studies = await readCommonGeneCohorts("ovarian");
  if (!studies) return {};
  const cohorts = studies.map((study) => ({ ...study, folds: Array.from(study.events, () => 0) }));
  const [test, training] = [cohorts.filter(isHeldOut), cohorts.filter((c, i) => !isHeldOut(c, i))];
  const formatConcordance = (weights: Float64Array) => {
    const risk = poolStudies(test).studies.flatMap((study) => [
      ...computeLinearScore(study, weights),
    ]);
    return computeMeanConcordance(test, risk).toFixed(4);
  };
  const timed = `set.seed(1)
    as.numeric(coef(cv.glmnet(x, y, family = "cox", cox.ties = "breslow", alpha = 0), s = "lambda.min"))`;
  const ours = await timeInSubprocess(tuneRidge, cohorts);
  const theirs = await withPeer(GLMNET_PEER, async (rscript) => ({
    cost: (await runGlmnet(rscript, cohorts, timed)).cost,
    concordance: formatConcordance((await runGlmnet(rscript, training, timed)).output),
  }));
  const patientCount = cohorts.flatMap(({ values }) => values.columnIds).length;
  const comparison = {
    work: `Tuned ridge Cox, ${formatNumber(ours.output.length, 6)} × ${formatNumber(patientCount, 6)}`,
    ours: ours.cost,
    peer: { ...GLMNET_PEER, name: "cv.glmnet" },
    theirs: theirs?.cost,
    target: 20,
    notes: [
      `Fitted to ${training.length} cohorts, C in the other ${test.length} is ${formatConcordance(tuneRidge(training))}, and ${theirs?.concordance ?? "unknown"} for cv.glmnet.`,
    ],
  };
  return { comparisons: [comparison] };
}) satisfies Benchmark;
