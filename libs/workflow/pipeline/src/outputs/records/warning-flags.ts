import { type FactorSummary, isUnstable } from "@metafactor/factor";
import type { ConvergenceDiagnostics } from "@metafactor/mcmc";
import type { SignatureRecord } from "@metafactor/records";

/** The warning flags of a stored signature that depends on `fits`, with the thresholds of the report's warnings. */
export function getWarningFlags(
  fits: { convergence: ConvergenceDiagnostics }[],
  factor?: FactorSummary,
): SignatureRecord["cautions"] {
  return [
    ...(factor && isUnstable(factor) ? (["unstable"] as const) : []),
    ...(fits.some(({ convergence }) => !convergence.converged) ? (["unconverged"] as const) : []),
  ];
}
