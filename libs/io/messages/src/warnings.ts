// Warnings about unreliable fits, worded identically in the terminal, summary.json and the report.
import { type FactorFit, hasDrifted, isUnstable } from "@metafactor/factor";
import { type ConvergenceDiagnostics, MIN_CONVERGED_FRACTION, R_HAT_LIMIT } from "@metafactor/mcmc";
import {
  capitalizeInitial,
  formatCount,
  formatDecimal,
  formatInteger,
  formatList,
  formatPercent,
} from "./format";

/** `model` is a noun phrase such as "the factor model". */
export function getConvergenceWarnings(
  model: string,
  { converged, sweeps, share }: ConvergenceDiagnostics,
  remedy = "Raise maxSweeps to run it for longer.",
): string[] {
  if (converged) return [];
  return [
    `${capitalizeInitial(model)} has not converged: after ${formatInteger(sweeps)} sweeps, ${formatPercent(share)} of the monitored quantities have an R-hat under ${R_HAT_LIMIT}, and ${formatPercent(MIN_CONVERGED_FRACTION)} are needed. Its results, and those that depend on them, are provisional. ${remedy}`,
  ];
}

export function getRegressionConvergenceWarnings(fit: {
  study: string;
  convergence: ConvergenceDiagnostics;
}): string[] {
  return getConvergenceWarnings(`the regression of ${fit.study}`, fit.convergence);
}

/** Factors pooled on the poe scale also depend on the convergence of each study's POE model. */
export function getFactorConvergenceWarnings({
  convergence,
  poe = [],
}: {
  convergence: ConvergenceDiagnostics;
  poe?: { name: string; convergence: ConvergenceDiagnostics }[];
}): string[] {
  return [
    ...getConvergenceWarnings("the factor model", convergence),
    ...poe.flatMap((study) =>
      getConvergenceWarnings(`the POE model of ${study.name} for the factors`, study.convergence),
    ),
  ];
}

export function getFactorWarnings(
  { factors }: Pick<FactorFit, "factors">,
  formatFounder = (founder: string) => founder,
): string[] {
  const unstable = factors.filter(isUnstable).map(({ name }) => name);
  const drifted = factors
    .filter(hasDrifted)
    .map(
      ({ name, founder, anchorCorrelation }) =>
        `${name} from ${formatFounder(founder)} (r = ${formatDecimal(anchorCorrelation)})`,
    );
  const small = factors
    .filter(({ tooSmall }) => tooSmall)
    .map(
      ({ name, founder, size }) =>
        `${name}, founded by ${formatFounder(founder)} (${formatCount(size, "gene")})`,
    );
  const warnings = [];
  if (small.length > 0) {
    warnings.push(
      `A factor with fewer genes than minGenes is not a co-expression pattern, and is not labelled with an anchor: ${small.join("; ")}.`,
    );
  }
  if (unstable.length > 0) {
    warnings.push(
      `${formatList(unstable)} ${unstable.length === 1 ? "is" : "are"} unstable: found by fewer than half of the searches, and likely to change with the seed.`,
    );
  }
  if (drifted.length > 0) {
    warnings.push(
      `A factor that has drifted from its anchor does not measure it, and is not labelled with it: ${formatList(drifted)}.`,
    );
  }
  return warnings;
}
