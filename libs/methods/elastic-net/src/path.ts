// Pathwise coordinate descent (Friedman et al. 2010; Simon et al. 2011), for several folds at once.
import { computeCrossProduct, withArena } from "@metafactor/kernels";
import { RandomGenerator } from "@metafactor/mcmc";
import { type Cohort, createDesign, type Design } from "./design";
import { createLossFunction, type LossFunction } from "./likelihood";
import { type Solution, solveSubproblem } from "./solver";

const PATH_TOLERANCE = 1e-8;

/**
 * The objective is glmnet's: loss / patients + `penalty` × (`alpha` Σ |coefficient| +
 * ½ (1 − `alpha`) Σ coefficient²).
 */
interface PathStep {
  penalty: number;
  alpha: number;
  /** The bound on each coordinate's curvature × step² in the last sweep, per patient. */
  tolerance?: number;
}

/** The state of one fit along the path. */
export class PathFit implements Solution {
  readonly coefficients: Float64Array;
  readonly predictors: Float64Array;
  readonly residuals: Float32Array;
  loss: number;
  readonly computeLoss: LossFunction;
  readonly patientCount: number;
  /** The gradient of the log likelihood with respect to `coefficients`. */
  readonly gradient: Float32Array;
  private workingSet: number[] = [];
  /** The penalty of `coefficients`, then that of `previousCoefficients`. */
  private penalties: number[] = [];
  private readonly previousCoefficients: Float64Array;
  private readonly random = new RandomGenerator("coordinate order");

  /** The empty model of the patients outside `heldOutFold`. */
  constructor(
    design: Design,
    readonly heldOutFold?: number,
  ) {
    const { rows, columns } = design.block;
    this.coefficients = new Float64Array(rows);
    this.previousCoefficients = new Float64Array(rows);
    this.gradient = new Float32Array(rows);
    this.predictors = new Float64Array(columns);
    this.residuals = new Float32Array(columns);
    this.patientCount = design.folds.filter((fold) => fold !== heldOutFold).length;
    this.computeLoss = createLossFunction(design, heldOutFold);
    const derivatives = { residuals: this.residuals, weights: new Float32Array(columns) };
    this.loss = this.computeLoss(this.predictors, derivatives);
  }

  /** Sets the warm start and the working set for `penalty`. */
  prepareStep({ penalty, alpha }: PathStep): void {
    const { coefficients, previousCoefficients, penalties } = this;
    const [last = penalty, secondLast] = penalties;
    // The path is nearly linear in the penalty until a coefficient reaches zero.
    const ratio = secondLast > last ? Math.min(1, (last - penalty) / (secondLast - last)) : 0;
    // The sequential strong rule (Tibshirani et al. 2012).
    const threshold = this.patientCount * alpha * Math.min(penalty, 2 * penalty - last);
    this.workingSet = [];
    for (let gene = 0; gene < coefficients.length; gene++) {
      const value = coefficients[gene];
      if (value !== 0 || Math.abs(this.gradient[gene]) > threshold) this.workingSet.push(gene);
      const predicted = value + ratio * (value - previousCoefficients[gene]);
      previousCoefficients[gene] = value;
      coefficients[gene] = predicted * value > 0 ? predicted : 0;
    }
    this.penalties = [penalty, last];
  }

  /** Minimises the objective over the working set. */
  solveWorkingSet(
    { block }: Design,
    { penalty, alpha, tolerance = PATH_TOLERANCE }: PathStep,
  ): void {
    const { computeLoss, patientCount } = this;
    const problem = {
      computeLoss,
      // With one order for the whole path, the errors of consecutive solutions are correlated, and
      // the warm start amplifies them. That takes over 10 times as many sweeps.
      workingSet: this.random.shuffle(this.workingSet),
      l1Penalty: patientCount * penalty * alpha,
      l2Penalty: patientCount * penalty * (1 - alpha),
      tolerance: patientCount * tolerance,
    };
    solveSubproblem(block, problem, this);
  }

  /** Adds the genes that violate the optimality conditions to the working set. Returns whether any did. */
  addViolators({ penalty, alpha }: PathStep): boolean {
    const l1Penalty = this.patientCount * penalty * alpha;
    const members = new Set(this.workingSet);
    for (let gene = 0; gene < this.gradient.length; gene++)
      if (Math.abs(this.gradient[gene]) > l1Penalty) members.add(gene);
    const hasGrown = members.size > this.workingSet.length;
    this.workingSet = [...members];
    return hasGrown;
  }
}

/** Sets each fit's `gradient`, in one pass over the design. */
function updateGradients({ block }: Design, fits: PathFit[]): void {
  const { arena, rows, columns } = block;
  arena.withScope(() => {
    const residuals = arena.allocateBlock32(fits.length, columns);
    fits.forEach((fit, index) => residuals.getRow(index).set(fit.residuals));
    const products = arena.allocateBlock32(rows, fits.length);
    computeCrossProduct(products, block, residuals);
    const { values, stride } = products;
    fits.forEach(({ gradient }, index) => {
      for (let gene = 0; gene < rows; gene++) gradient[gene] = values[gene * stride + index];
    });
  });
}

/** One empty fit for each of `heldOutFolds`, in which undefined stands for a fit to all patients. */
export function createFits(design: Design, heldOutFolds: (number | undefined)[]): PathFit[] {
  const fits = heldOutFolds.map((fold) => new PathFit(design, fold));
  updateGradients(design, fits);
  return fits;
}

/** Moves each of `fits` to the minimum of the objective of `step`. */
export function advanceFits(design: Design, fits: PathFit[], step: PathStep): void {
  for (const fit of fits) fit.prepareStep(step);
  for (let pending = fits; pending.length > 0;) {
    for (const fit of pending) fit.solveWorkingSet(design, step);
    updateGradients(design, pending);
    pending = pending.filter((fit) => fit.addViolators(step));
  }
}

export interface PathPoint {
  /** One for each gene of the sorted union. */
  coefficients: Float64Array;
  /** The negative log likelihood per patient. */
  meanLoss: number;
}

/** For each of the descending `penalties`, one fit for each of `heldOutFolds`. See `createFits`. */
export function fitPaths(
  cohorts: Cohort[],
  options: Omit<PathStep, "penalty"> & {
    penalties: number[];
    heldOutFolds?: (number | undefined)[];
  },
): PathPoint[][] {
  const { penalties, heldOutFolds = [undefined], ...settings } = options;
  return withArena((arena) => {
    const design = createDesign(arena, cohorts);
    const fits = createFits(design, heldOutFolds);
    return penalties.map((penalty) => {
      advanceFits(design, fits, { ...settings, penalty });
      return fits.map(({ coefficients, loss, patientCount }) => ({
        coefficients: coefficients.slice(),
        meanLoss: loss / patientCount,
      }));
    });
  });
}
