import { computeCholesky, computeLogDeterminant, solveCholesky } from "@metafactor/matrix";

/** A model's Laplace log marginal likelihood and mode, from its density by finite differences. */
export function computeLaplaceApproximation(
  covariates,
  times,
  events,
  studies = times.map(() => 0),
) {
  const baselines = [...new Set(studies)].flatMap(() => [1, 0]);
  const coefficientOffset = baselines.length;
  const logPosterior = (point) => {
    let total = 0;
    point.forEach((value, j) => {
      if (j < coefficientOffset && j % 2 === 0) total += Math.log(0.8) - 0.8 * value;
      else total -= (value ** 2 + Math.log(2 * Math.PI)) / 2;
    });
    times.forEach((time, i) => {
      const [shape, intercept] = [point[2 * studies[i]], point[2 * studies[i] + 1]];
      const eta = covariates.reduce(
        (sum, row, j) => sum + point[coefficientOffset + j] * row[i],
        intercept,
      );
      total += events[i] * Math.log(shape * time ** (shape - 1) * Math.exp(eta));
      total -= time ** shape * Math.exp(eta);
    });
    return total;
  };
  const h = 2e-4;
  const differentiate = (f, j) => (point) =>
    (f(point.with(j, point[j] + h)) - f(point.with(j, point[j] - h))) / (2 * h);

  let mode = [...baselines, ...covariates.map(() => 0)];
  const size = mode.length;
  const partialDerivatives = mode.map((_, j) => differentiate(logPosterior, j));
  for (;;) {
    const curvature = Float64Array.from(
      partialDerivatives.flatMap((partialDerivative, i) =>
        mode.map((_, j) => (j > i ? 0 : -differentiate(partialDerivative, j)(mode))),
      ),
    );
    const step = Float64Array.from(partialDerivatives, (partialDerivative) =>
      partialDerivative(mode),
    );
    computeCholesky(curvature, size);
    solveCholesky(curvature, size, step);
    if (step.every((change) => Math.abs(change) < 1e-7)) {
      const volume = size * Math.log(2 * Math.PI) - computeLogDeterminant(curvature, size);
      return { mode, logMarginal: logPosterior(mode) + volume / 2 };
    }
    mode = mode.map((value, j) => value + step[j]);
  }
}
