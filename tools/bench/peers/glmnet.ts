import type { Cohort } from "@metafactor/elastic-net";
import { concatenateColumns, createMatrixFromRows } from "@metafactor/matrix";
import type { PeerProgram } from "../benchmark";
import { timeRExpression } from "./r";

export const GLMNET_PEER: PeerProgram = { name: "glmnet", variable: "BENCH_GLMNET" };

/**
 * Times the R expression `timed`, which may use `x` (patients × genes), the stratified response `y`,
 * each patient's 1-based `fold`, and `penalties`. The cohorts must have the same genes, and no
 * missing outcome.
 */
export function runGlmnet(rscript: string, cohorts: Cohort[], timed: string, penalties = [0]) {
  const values = concatenateColumns(cohorts.map((cohort) => cohort.values));
  const fields = {
    years: cohorts.flatMap(({ years }) => [...years]),
    events: cohorts.flatMap(({ events }) => [...events]),
    study: cohorts.flatMap(({ events }, study) => Array.from(events, () => study)),
    fold: cohorts.flatMap(({ folds }) => Array.from(folds, (fold) => fold + 1)),
  };
  const inputs = {
    values,
    patients: createMatrixFromRows(Object.keys(fields), values.columnIds, Object.values(fields)),
  };
  const setup = [
    "library(glmnet)",
    `penalties <- c(${penalties.join(",\n")})`,
    "x <- t(values)",
    "y <- stratifySurv(survival::Surv(patients[1, ], patients[2, ]), patients[3, ])",
    "fold <- patients[4, ]",
  ];
  return timeRExpression(rscript, { inputs, setup: setup.join("\n"), timed });
}
