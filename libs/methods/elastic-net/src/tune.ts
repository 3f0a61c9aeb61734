import { withArena } from "@metafactor/kernels";
import { computeSum, createRange } from "@metafactor/matrix";
import { type Cohort, createDesign, type Design } from "./design";
import { advanceFits, createFits, PathFit } from "./path";

/** The number of folds that tune the penalty, as in cv.glmnet. */
export const TUNING_FOLD_COUNT = 10;
const PATH_LENGTH = 100;
/** The path ends once it is this many penalties past the minimum deviance, and this far above it. */
const EARLY_STOPPING = { stepCount: 10, devianceIncrease: 4 };
const FINAL_TOLERANCE = 1e-13;

export interface TunedElasticNet {
  /** In the order of the sorted union of genes. All zero only if the likelihood's gradient is zero. */
  coefficients: Float64Array;
  penalty: number;
  /** The penalties that were tried, and the cross-validated deviance of each. */
  path: { penalty: number; deviance: number }[];
  /** Each sample's linear predictor from the fit without its fold. NaN for a sample that is not used. */
  crossFittedRisk: Float64Array[];
}

/** glmnet's default sequence, without its first penalty, whose model is empty. */
function createPenalties({ gradient, patientCount }: PathFit, alpha: number): number[] {
  const maxGradient = gradient.reduce((maximum, value) => Math.max(maximum, Math.abs(value)), 0);
  if (maxGradient === 0) return [];
  const maxPenalty = maxGradient / (patientCount * alpha);
  const minRatio = patientCount < gradient.length ? 0.01 : 1e-4;
  const logStep = Math.log(minRatio) / (PATH_LENGTH - 1);
  return createRange(PATH_LENGTH - 1).map((step) => maxPenalty * Math.exp(logStep * (step + 1)));
}

/**
 * A fold's deviance is that of all patients minus that of its training patients (Verweij and van
 * Houwelingen 1993), which is defined however few patients a study has in the fold.
 */
function computeDeviance({ computeLoss, predictors }: PathFit, foldFits: PathFit[]): number {
  const { length } = predictors;
  const derivatives = { residuals: new Float32Array(length), weights: new Float32Array(length) };
  return 2 * computeSum(foldFits.map((fit) => computeLoss(fit.predictors, derivatives) - fit.loss));
}

function collectHeldOutPredictors({ folds }: Design, foldFits: PathFit[]): Float64Array {
  const fitByFold = new Map(foldFits.map((fit) => [fit.heldOutFold, fit]));
  return Float64Array.from(folds, (fold, patient) => fitByFold.get(fold)!.predictors[patient]);
}

/**
 * Elastic-net regression with one stratum per cohort: Cox's model, or the logistic model with its own
 * intercept. The penalty has the least cross-validated deviance among those with a non-empty model.
 */
export function tuneElasticNet(cohorts: Cohort[], alpha: number): TunedElasticNet {
  return withArena((arena) => {
    const design = createDesign(arena, cohorts);
    const fits = createFits(design, [undefined, ...new Set(design.folds.toSorted())]);
    const [fullFit, ...foldFits] = fits;
    const path: TunedElasticNet["path"] = [];
    const recordState = (penalty: number, deviance: number) => ({
      penalty,
      deviance,
      pathLength: path.length,
      coefficients: fullFit.coefficients.slice(),
      predictors: collectHeldOutPredictors(design, foldFits),
    });
    let best = recordState(0, Infinity);
    for (const penalty of createPenalties(fullFit, alpha)) {
      advanceFits(design, fits, { penalty, alpha });
      const deviance = computeDeviance(fullFit, foldFits);
      path.push({ penalty, deviance });
      if (deviance < best.deviance) best = recordState(penalty, deviance);
      if (
        path.length - best.pathLength >= EARLY_STOPPING.stepCount &&
        deviance - best.deviance >= EARLY_STOPPING.devianceIncrease
      )
        break;
    }
    const { penalty } = best;
    const finalFit = new PathFit(design);
    finalFit.coefficients.set(best.coefficients);
    advanceFits(design, [finalFit], { penalty, alpha, tolerance: FINAL_TOLERANCE });
    const crossFittedRisk = design.strata.map(({ start, samples }, cohort) => {
      const risk = new Float64Array(cohorts[cohort].events.length).fill(NaN);
      samples.forEach((sample, i) => (risk[sample] = best.predictors[start + i]));
      return risk;
    });
    return { coefficients: finalFit.coefficients, penalty, path, crossFittedRisk };
  });
}
