import { factorModelLearner, findLearner } from "@metafactor/learners";
import { selectColumns, argsortByMagnitude } from "@metafactor/matrix";
import type { SignatureRecord } from "@metafactor/records";
import { getWarningFlags } from "./warning-flags";
import type { LoadedAnalysisResults } from "../load-results";
import type { ProbeLookup } from "../probe-lookup";
import { createValidationRecord } from "./validation-record";

/** Each method's genes, with the scores and results of the held-out studies. */
export function createMetaRecords(
  { meta, models }: LoadedAnalysisResults,
  probes: ProbeLookup,
): SignatureRecord[] {
  // The factor workflow's model has other training studies, and its factors have records of their own.
  // A score with covariates is no gene signature, and is stored as one only if it is the primary method.
  return meta!.heldOut
    .filter(
      ({ method }, index) =>
        method !== factorModelLearner.name && (index === 0 || !findLearner(method)!.usesCovariates),
    )
    .map(({ method, studies: heldOut }) => {
      const {
        weights,
        studies,
        convergence = [],
      } = models.find((model) => model.method === method)!;
      const { columnIds: genes, values } = selectColumns(
        weights,
        argsortByMagnitude(weights.values).sort((a, b) => a - b),
      );
      return {
        kind: "meta-signature",
        name: method,
        cautions: getWarningFlags(convergence.map((diagnostics) => ({ convergence: diagnostics }))),
        studies,
        loadings: {
          features: genes,
          symbols: genes.map((gene) => probes.get(gene)!.symbol),
          weights: values,
        },
        scores: heldOut.map(({ study, samples, risk }) => ({ study, samples, values: risk })),
        validations: heldOut.map(({ study, evaluation, riskCoverage }) => ({
          ...createValidationRecord(study, evaluation, riskCoverage),
          heldOut: true,
        })),
      };
    });
}
