import type { ForestSettings } from "@metafactor/kernels";
import { createMatrixFromRows, transpose } from "@metafactor/matrix";
import type { Cohort } from "../../../libs/methods/forest/src/forest-data";
import type { PeerProgram } from "../benchmark";
import { timeRExpression } from "./r";

export const RANGER_PEER: PeerProgram = { name: "ranger", variable: "BENCH_RANGER" };

export interface ForestProblem {
  training: Cohort;
  test: Cohort;
  settings: ForestSettings;
}

/**
 * Times a fit and a prediction on one thread. The output is each test patient's mortality or probability.
 * A binary outcome is regressed as 0 and 1, whose sum of squares is the Gini impurity. With
 * `probability = TRUE` and a `min.bucket` of 5, ranger 0.18 grows larger trees than by that criterion.
 */
export function runRanger(rscript: string, { training, test, settings }: ForestProblem) {
  const { values, years, events } = training;
  const isBinary = years.every(Number.isNaN);
  const inputs = {
    x: transpose(values),
    test: transpose(test.values),
    y: createMatrixFromRows(["years", "events"], values.columnIds, [years, events]),
  };
  const timed = `
    colnames(x) <- colnames(test) <- paste0("g", seq_len(ncol(x)))
    fit <- ranger(
      x = x, y = ${isBinary ? "y[2, ]" : "Surv(y[1, ], y[2, ])"},
      num.trees = ${settings.treeCount}, mtry = ${settings.candidateCount},
      min.bucket = ${settings.minLeafSize}, min.node.size = 1,
      oob.error = FALSE, num.threads = 1, seed = 1, verbose = FALSE
    )
    predicted <- predict(fit, test, num.threads = 1)
    ${isBinary ? "predicted$predictions" : "rowSums(predicted$chf)"}`;
  return timeRExpression(rscript, { inputs, setup: "library(ranger); library(survival)", timed });
}
