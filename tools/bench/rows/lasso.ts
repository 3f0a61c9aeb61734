// Lasso Cox regression on the ovarian cohorts' common genes, stratified by study, against glmnet.
import { type Cohort, fitPaths, TUNING_FOLD_COUNT, tuneElasticNet } from "@metafactor/elastic-net";
import { computeSum } from "@metafactor/matrix";
import { assignFolds } from "@metafactor/resampling";
import type { Benchmark, PeerComparison } from "../benchmark";
import { readCommonGeneCohorts } from "../cohorts";
import { combineCosts } from "../cost";
import { formatNumber } from "../markdown";
import { timeInSubprocess } from "../measure";
import { GLMNET_PEER, runGlmnet } from "../peers/glmnet";
import { computeMeanConcordance } from "../peers/held-out";
import { withPeer } from "../peers/peer";

const COX_ARGUMENTS = 'family = "cox", cox.ties = "breslow", standardize = FALSE';

export function tuneLasso(cohorts: Cohort[]) {
  return tuneElasticNet(cohorts, 1);
}

/** The objective at each penalty without the first fold, minus that of the empty model. */
export function fitFoldPath({ cohorts, penalties }: { cohorts: Cohort[]; penalties: number[] }) {
  const [[empty]] = fitPaths(cohorts, { penalties: [1e3], alpha: 1, heldOutFolds: [0] });
  return fitPaths(cohorts, { penalties, alpha: 1, heldOutFolds: [0] }).map(
    ([{ meanLoss, coefficients }], step) =>
      meanLoss - empty.meanLoss + penalties[step] * computeSum(coefficients.map(Math.abs)),
  );
}

export default (async () => {
  const studies = await readCommonGeneCohorts("ovarian");
  if (!studies) return {};
  const cohorts = studies.map((study, index) => ({
    ...study,
    folds: assignFolds(study, TUNING_FOLD_COUNT, `lasso ${index}`),
  }));
  const tuned = await timeInSubprocess(tuneLasso, cohorts);
  // glmnet's default path: 100 penalties, from the last with an empty model to 1% of it.
  const [{ penalty: second }, { penalty: third }] = tuned.output.path;
  const penalties = Array.from(
    { length: 100 },
    (_, step) => second * (third / second) ** (step - 1),
  );
  const foldPath = await timeInSubprocess(fitFoldPath, { cohorts, penalties });

  const formatFit = (penalty: number, geneCount: number, risk: ArrayLike<number>) =>
    `penalty ${formatNumber(penalty)}, ${geneCount} genes and cross-validated C ${computeMeanConcordance(cohorts, risk).toFixed(4)}`;
  const { penalty, coefficients, crossFittedRisk, path } = tuned.output;
  const risk = crossFittedRisk.flatMap((values) => [...values]);
  const size = `${formatNumber(coefficients.length, 6)} × ${formatNumber(risk.length, 6)}`;
  const tuning: PeerComparison = {
    work: `Tuned lasso Cox, ${size}`,
    ours: tuned.cost,
    peer: { ...GLMNET_PEER, name: "cv.glmnet" },
    theirs: undefined,
    target: 10,
    notes: [
      `Ours stopped after ${path.length} penalties, with ${formatFit(penalty, coefficients.filter(Boolean).length, risk)}.`,
    ],
  };
  const samePath: PeerComparison = {
    work: "Lasso Cox, one fold's whole path",
    ours: foldPath.cost,
    peer: GLMNET_PEER,
    theirs: undefined,
    target: 2,
  };

  await withPeer(GLMNET_PEER, async (rscript) => {
    const peerPath = await runGlmnet(
      rscript,
      cohorts,
      `fit <- glmnet(x[fold != 1, ], y[fold != 1, ], lambda = penalties, ${COX_ARGUMENTS})
       fit$lambda * colSums(abs(fit$beta)) - fit$dev.ratio * fit$nulldev / (2 * fit$nobs)`,
      penalties,
    );
    samePath.theirs = peerPath.cost;
    const excess = Array.from(peerPath.output, (value, step) => foldPath.output[step] - value);
    samePath.notes = [
      `Over ${excess.length} penalties, our objective minus glmnet's is from ${Math.min(...excess).toExponential(1)} to ${Math.max(...excess).toExponential(1)}.`,
    ];
    // cv.glmnet fits one such path for each fold, and a larger one to all patients.
    tuning.theirs = { ...combineCosts([TUNING_FOLD_COUNT + 1, peerPath.cost]), extrapolated: true };
    // The start of the path is cheap, and has the minimum of the deviance.
    const { output } = await runGlmnet(
      rscript,
      cohorts,
      `fit <- cv.glmnet(x, y, lambda = penalties, foldid = fold, keep = TRUE, ${COX_ARGUMENTS})
       c(fit$lambda.min, fit$nzero[fit$index[1]], fit$fit.preval[, fit$index[1]])`,
      penalties.slice(0, path.length + 1),
    );
    tuning.notes!.push(
      `On those penalties and the same folds, cv.glmnet has ${formatFit(output[0], output[1], output.subarray(2))}.`,
      `Its time at the defaults is taken as ${TUNING_FOLD_COUNT + 1} times that of one fold's path.`,
    );
  });
  return { comparisons: [tuning, samePath] };
}) satisfies Benchmark;
