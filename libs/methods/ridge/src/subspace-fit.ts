// Ridge regression in sample space: maximises log L(Kα) − αᵀKα / (2 × variance) over α.
import type { Likelihood, LikelihoodPoint } from "@metafactor/classifier";
import {
  addScaledVector,
  computeCholesky,
  computeDotProduct,
  scaleVector,
  solveCholesky,
} from "@metafactor/matrix";

const MAX_HALVINGS = 40;
const MAX_NEWTON_STEPS = 50;
/** Newton's method stops in the subspace when a step gains less than this log likelihood. */
const NEWTON_TOLERANCE = 0.5;
/** A direction with a smaller squared K-norm, relative to the first, is single-precision rounding error. */
const MIN_RELATIVE_NORM = 1e-10;

/**
 * α is restricted to the span of the gradients met so far, where Newton's method is cheap. Each
 * extension costs one product with K, and the subspace serves every later `variance`.
 */
export class SubspaceFit {
  /** Vectors over patients that are orthonormal in the inner product aᵀKb. */
  readonly #basis: Float64Array[] = [];
  /** K times each vector of `#basis`. */
  readonly #images: Float64Array[] = [];
  #coordinates = new Float64Array(0);
  #point: LikelihoodPoint;
  #firstNorm?: number;

  constructor(
    private readonly likelihood: Likelihood,
    private readonly patientCount: number,
  ) {
    this.#point = likelihood(new Float64Array(patientCount));
  }

  getDualCoefficients(): Float64Array {
    return this.#combine(this.#basis, this.#coordinates);
  }

  /** Kα, also for the patients that the likelihood leaves out. */
  getPredictors(): Float64Array {
    return this.#combine(this.#images, this.#coordinates);
  }

  /** The part of the gradient that is K-orthogonal to the subspace. */
  getDirection(): Float64Array {
    const direction = this.#point.residuals.slice();
    this.#images.forEach((image, index) =>
      addScaledVector(direction, this.#basis[index], -computeDotProduct(image, direction)),
    );
    return direction;
  }

  /**
   * Adds `direction`, whose `image` is K × direction. Returns an upper bound on the increase of the
   * objective that was possible outside the previous subspace.
   */
  extend(direction: Float64Array, image: Float64Array, variance: number): number {
    const squaredNorm = computeDotProduct(direction, image);
    this.#firstNorm ??= squaredNorm;
    if (!(squaredNorm > MIN_RELATIVE_NORM * this.#firstNorm)) return 0;
    this.#basis.push(scaleVector(direction, 1 / Math.sqrt(squaredNorm)));
    this.#images.push(scaleVector(image, 1 / Math.sqrt(squaredNorm)));
    this.#coordinates = Float64Array.of(...this.#coordinates, 0);
    return (variance * squaredNorm) / 2;
  }

  /** Takes Newton steps within the subspace. Returns the increase that the last one predicted. */
  optimize(variance: number): number {
    let gain = Infinity;
    for (let step = 0; step < MAX_NEWTON_STEPS && gain >= NEWTON_TOLERANCE; step++)
      gain = this.#takeNewtonStep(variance);
    return gain;
  }

  #takeNewtonStep(variance: number): number {
    const [images, start, size] = [this.#images, this.#coordinates, this.#images.length];
    const { residuals, multiplyByInformation } = this.#point;
    const gradient = start.map((x, j) => computeDotProduct(images[j], residuals) - x / variance);
    const information = new Float64Array(size * size);
    const product = new Float64Array(this.patientCount);
    images.forEach((image, j) => {
      multiplyByInformation(product, image);
      for (let k = 0; k <= j; k++)
        information[j * size + k] = computeDotProduct(images[k], product);
      information[j * size + j] += 1 / variance;
    });
    computeCholesky(information, size);
    const step = gradient.slice();
    solveCholesky(information, size, step);
    const gain = computeDotProduct(step, gradient) / 2;

    const penalize = ({ logLikelihood }: LikelihoodPoint, coordinates: Float64Array) =>
      logLikelihood - computeDotProduct(coordinates, coordinates) / (2 * variance);
    const initial = penalize(this.#point, start);
    for (let halving = 0; halving < MAX_HALVINGS; halving++, scaleVector(step, 0.5)) {
      const coordinates = start.map((x, j) => x + step[j]);
      const point = this.likelihood(this.#combine(images, coordinates));
      if (!(penalize(point, coordinates) >= initial - 1e-9)) continue;
      [this.#coordinates, this.#point] = [coordinates, point];
      return gain;
    }
    return 0;
  }

  #combine(vectors: Float64Array[], coordinates: Float64Array): Float64Array {
    const total = new Float64Array(this.patientCount);
    vectors.forEach((vector, index) => addScaledVector(total, vector, coordinates[index]));
    return total;
  }
}

/**
 * Solves every fit at `variance`, to within `tolerance` of its maximum. The fits share each pass over
 * the data. No subspace can have more dimensions than there are patients, which bounds the loop.
 */
export function solveFits(
  fits: SubspaceFit[],
  multiplyByKernel: (vectors: Float64Array[]) => Float64Array[],
  variance: number,
  tolerance: number,
): void {
  for (const fit of fits) fit.optimize(variance);
  for (let active = fits; active.length > 0;) {
    const directions = active.map((fit) => fit.getDirection());
    const images = multiplyByKernel(directions);
    active = active.filter((fit, index) => {
      const bound = fit.extend(directions[index], images[index], variance);
      return Math.max(bound, fit.optimize(variance)) > tolerance;
    });
  }
}
