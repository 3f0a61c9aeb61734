import { createRange } from "@metafactor/matrix";
import type { FactorModel } from "./model";

/** Draws the loadings, the noise variances and their priors, given the scores. */
export function drawLoadings(model: FactorModel): void {
  const { regression, founders } = model;
  const controls = model.controls.rows;
  // The kernel fixes a founder's loading on its factor at zero, so that effect is subtracted from
  // the cross-products during the update.
  const founderLoadings = createRange(founders).map((founder) =>
    removeFounderLoading(model, founder),
  );
  regression.drawCoefficients();
  founderLoadings.forEach((loading, founder) => drawFounderLoading(model, founder, loading));
  regression.drawNoise();
  for (let term = 0; term < model.terms.rows; term++) {
    const factor = term - controls;
    if (factor < 0) regression.drawTermPrior(term);
    else regression.drawTermPrior(term, Math.min(factor, founders), factor < founders ? 1 : 0);
  }
}

function removeFounderLoading(model: FactorModel, founder: number): number {
  const offset = founder * model.loadings.stride + founder;
  const loading = model.loadings.values[offset];
  model.loadings.values[offset] = 0;
  shiftCrossProducts(model, founder, -loading);
  return loading;
}

function shiftCrossProducts(model: FactorModel, founder: number, loading: number): void {
  const { cross, gram } = model.regression.kernel;
  const gramOffset = (model.controls.rows + founder) * gram.stride;
  for (let term = 0; term < cross.rows; term++) {
    cross.values[term * cross.stride + founder] += loading * gram.values[gramOffset + term];
  }
}

/** Draws a founder's loading on its factor, which is always from the slab and positive. */
function drawFounderLoading(model: FactorModel, founder: number, removedLoading: number): void {
  shiftCrossProducts(model, founder, removedLoading);
  const { cross, gram, coefficients, precision, sums } = model.regression.kernel;
  const founderTerm = model.controls.rows + founder;
  const offset = founderTerm * cross.stride + founder;
  let residual = cross.values[offset];
  for (let term = 0; term < founderTerm; term++) {
    residual -=
      gram.values[founderTerm * gram.stride + term] *
      coefficients.values[term * cross.stride + founder];
  }
  const weight = precision.values[founder];
  const variance =
    1 /
    (gram.values[founderTerm * gram.stride + founderTerm] * weight +
      1 / model.regression.slabVariances[founderTerm]);
  const loading = model.random.drawPositiveNormal(
    variance * residual * weight,
    Math.sqrt(variance),
  );
  coefficients.values[offset] = loading;
  sums.probability.values[offset] += 1;
  sums.mean.values[offset] += loading;
}
