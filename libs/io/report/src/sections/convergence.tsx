import { createCountColumn, createDecimalColumn, createTextColumn } from "@metafactor/components";
import { drawRHatHistogram, drawTraceLines } from "@metafactor/figures";
import { computeMedian, computeQuantile } from "@metafactor/matrix";
import { MIN_CONVERGED_FRACTION, R_HAT_LIMIT } from "@metafactor/mcmc";
import { formatInteger, formatPercent } from "@metafactor/messages";
import { createFractionColumn } from "../outcome-panels";
import { ReportFigure, InlineWarning, ReportTable } from "../page";
import type { ReportData } from "../types";

/** Lists every MCMC fit with its convergence diagnostics. */
export function listMcmcFits({ experiments = [], factors, meta }: ReportData) {
  const fits = experiments.map(({ study, convergence }) => ({
    model: `regression of ${study}`,
    ...convergence,
  }));
  if (factors) fits.push({ model: `factor model of ${factors.study}`, ...factors.convergence });
  for (const { name, convergence } of factors?.poe ?? []) {
    fits.push({ model: `POE model of ${name} for the factors`, ...convergence });
  }
  if (meta?.factors && !meta.factors.shared) {
    fits.push({ model: "factor model of the pooled studies", ...meta.factors.convergence });
  }
  for (const { name, convergence } of meta?.shen?.studies ?? []) {
    fits.push({ model: `POE model of ${name}`, ...convergence });
  }
  return fits;
}

export function ConvergenceSection(data: ReportData) {
  const fits = listMcmcFits(data);
  if (fits.length === 0) return null;
  const unconverged = fits.filter(({ converged }) => !converged);
  const worst = fits.reduce((a, b) =>
    computeQuantile(b.rHat, 1) > computeQuantile(a.rHat, 1) ? b : a,
  );
  return (
    <>
      <p>{`R-hat is near 1 when independent chains agree. Chains run until ${formatPercent(MIN_CONVERGED_FRACTION)} of the monitored quantities have a rank-normalised R-hat under ${R_HAT_LIMIT}, or until the maximum number of sweeps.`}</p>
      <ReportTable<typeof worst>
        title="MCMC convergence diagnostics"
        note="Sweeps are per chain. The effective sample size (ESS) is that of the thinned draws, and is therefore a lower bound."
        rows={fits}
        columns={[
          createTextColumn("Fit", ({ model }) => model),
          {
            heading: "Converged",
            renderCell: ({ converged }) =>
              converged ? "yes" : <InlineWarning>no: reached maxSweeps</InlineWarning>,
          },
          createCountColumn("Chains", ({ chains }) => chains),
          createFractionColumn("Sweeps kept / run", (fit) => [fit.keptSweeps, fit.sweeps]),
          {
            heading: `R\u2011hat <\u00a0${R_HAT_LIMIT}`,
            kind: "number",
            renderCell: ({ share, rHat }) =>
              `${formatPercent(share)} of ${formatInteger(rHat.length)}`,
          },
          createDecimalColumn("Maximum R\u2011hat", ({ rHat }) => computeQuantile(rHat, 1), 3),
          createFractionColumn("ESS median / minimum", ({ effectiveSize }) => [
            computeMedian(effectiveSize),
            computeQuantile(effectiveSize, 0),
          ]),
        ]}
      />
      {(unconverged.length > 0 ? unconverged : [worst]).map(({ model, rHat, worstTrace }) => (
        <ReportFigure
          title={`Convergence of the ${model}`}
          note={`${unconverged.length === 0 && fits.length > 1 ? "This is the fit with the highest R-hat. " : ""}(a) Counts are on a square-root scale. (b) Each chain has its own colour; the traces of well-mixed chains overlap.`}
          panels={[
            {
              title: "R-hat of the monitored quantities",
              draw: (canvas) => drawRHatHistogram({ rHat, limit: R_HAT_LIMIT }, canvas),
            },
            {
              title: "Trace of the quantity with the highest R-hat",
              draw: (canvas) => drawTraceLines(worstTrace, canvas),
            },
          ]}
        />
      ))}
    </>
  );
}
