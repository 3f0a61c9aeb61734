// R's predictors, each fitted to all cohorts but one and tested in that one.
import { computeConcordance } from "@metafactor/evaluation";
import { computeSum } from "@metafactor/matrix";
import { assignFolds } from "@metafactor/resampling";
import type { CommonGeneCohort } from "../cohorts";
import { runGlmnet } from "./glmnet";

const formatGlmnetCall = (parameters: string) => `
  fit <- cv.glmnet(x[train, ], y[train, ], family = "cox", cox.ties = "breslow", standardize = FALSE, foldid = fold[train], ${parameters})
  predict(fit, x[!train, ], s = "lambda.min")`;

/** R code for the risk scores of the patients that are not in `train`. */
export const HELD_OUT_PEERS: Record<string, string> = {
  "glmnet-ridge": formatGlmnetCall("alpha = 0, nlambda = 15"),
  "glmnet-lasso": formatGlmnetCall("alpha = 1, nlambda = 15, lambda.min.ratio = 0.15"),
  // On the 500 genes with the largest Cox gradient. Maximally selected rank statistics and times in
  // months keep the cost from growing quadratically with the number of patients.
  ranger: `
    library(ranger); library(survival)
    time <- patients[1, train]; event <- patients[2, train]; study <- patients[3, train]
    top <- order(-abs(crossprod(x[train, ], residuals(coxph(Surv(time, event) ~ strata(study))))))[1:500]
    genes <- data.frame(x[, top])
    fit <- ranger(x = genes[train, ], y = Surv(ceiling(12 * time), event), num.trees = 200, splitrule = "maxstat", oob.error = FALSE, num.threads = 1, seed = 1)
    rowSums(predict(fit, genes[!train, ], num.threads = 1)$chf)`,
};

/** Harrell's C within each cohort, averaged by event count. `risk` has all cohorts' patients in order. */
export function computeMeanConcordance(cohorts: CommonGeneCohort[], risk: ArrayLike<number>) {
  const remaining = Array.from(risk);
  const eventCounts = cohorts.map(({ events }) => computeSum(events));
  const terms = cohorts.map((cohort, study) => {
    const cohortRisk = Float64Array.from(remaining.splice(0, cohort.events.length));
    // An empty model gives every patient the same score.
    return eventCounts[study] * (computeConcordance(cohortRisk, cohort)?.value ?? 0.5);
  });
  return computeSum(terms) / computeSum(eventCounts);
}

export async function measureHeldOutPeer(
  rscript: string,
  name: string,
  cohorts: CommonGeneCohort[],
): Promise<number> {
  const { output } = await runGlmnet(
    rscript,
    cohorts.map((cohort, study) => ({ ...cohort, folds: assignFolds(cohort, 5, `peer ${study}`) })),
    `unlist(lapply(unique(patients[3, ]), function(test) {
       train <- patients[3, ] != test
       ${HELD_OUT_PEERS[name]}
     }))`,
  );
  return computeMeanConcordance(cohorts, output);
}
