import type { AbsoluteRisk, Calibration } from "@metafactor/calibration";
import type { FactorFit } from "@metafactor/factor";
import { createMatrixFromRows, type Matrix } from "@metafactor/matrix";
import type { ConvergenceDiagnostics, RandomStream } from "@metafactor/mcmc";
import type { Projection, ProjectionModel } from "@metafactor/projection";
import type { AnyTask, Ref, TaskRunner } from "@metafactor/task";
import type { z } from "zod";
import {
  omitCovariates,
  type PredictionFeatures,
  toTrainingSet,
  type TrainingSet,
} from "./dataset";

export interface Prediction {
  samples: string[];
  /** Higher means a worse prognosis. NaN if the study's genes cannot determine it. */
  risk: Float64Array;
  /** From 0 to 1: the fraction of the information on `risk` that the study's genes provide. */
  coverage: number;
  /** The number of genes in the model. */
  geneCount: number;
  /** The scores that `risk` combines, if the model has any. */
  components?: Projection;
  /** Added by `predictAbsoluteRisk`, never by a learner. */
  absoluteRisk?: AbsoluteRisk;
  /** In cross-validation: each sample's fold index in the first repeat. */
  folds?: number[];
  warnings: string[];
}

/** The components of a prediction or, if it has none, its risk score under the name `method`. */
export function getScores(
  { samples, risk, coverage, components }: Prediction,
  method: string,
): Projection {
  return (
    components ?? {
      scores: createMatrixFromRows([method], samples, [risk]),
      coverage: [{ name: method, kind: "signature", coverage, withheld: risk.every(Number.isNaN) }],
    }
  );
}

/** Latent factors that were fitted to expression alone, so that every split may use them. */
export interface FactorSpace {
  fit: Ref<FactorFit>;
  convergence: ConvergenceDiagnostics;
  projection: Ref<ProjectionModel>;
  /** Factors, then standardised signatures, × the samples of each study in the fit. */
  fittedScores: { study: string; scores: Ref<Matrix> }[];
}

/** Everything besides the training sets that `Learner.fit` may use. None of it depends on outcomes. */
export interface FitContext {
  run: TaskRunner;
  seed: number;
  /** The times in years at which to predict survival. Without them, no model is calibrated. */
  horizons?: number[];
  /** The random stream of the split, if the resampling gives each split its own. */
  stream?: RandomStream;
  /** Every study that is resampled, including the split's test studies. */
  pool: PredictionFeatures[];
  /** The factors of the analysis's `factors` section, or those of the studies in `pool`. */
  getFactorSpace: (source: "analysis" | "pool") => Promise<FactorSpace>;
}

export interface TrainedModel<Model = unknown> {
  model: Ref<Model>;
  /** One row: the weight of each gene that the model uses, the most important first. */
  weights: Ref<Matrix>;
  /**
   * For each training set, the risk scores of `KnownOutcomes.samples` from fits that did not see their
   * outcomes, if fitting yields them anyway. Their location and scale are arbitrary in each study,
   * unless the learner `hasAbsoluteRisk`: then they are those of `predict`.
   */
  crossFittedRisk?: Ref<Float64Array[]>;
  /** Added by `fitAndCalibrate`, or read from a model file. */
  calibration?: Ref<Calibration>;
  /** The diagnostics of every Markov chain fit that the model depends on. */
  convergence?: ConvergenceDiagnostics[];
}

/**
 * How a model is stored in a `.mfm` file. `linear` and `factor` have protobuf messages, and support
 * single-sample scoring. Any other model is stored as JSON that the schema validates, in which
 * `genes` lists every gene that `predict` reads.
 */
export type ModelFormat<Model> = "linear" | "factor" | z.ZodType<Model & { genes: string[] }>;

export interface Learner<Params = never, Model = unknown> {
  name: string;
  /** One line for the report's table of methods. */
  description: string;
  /** Its keys are keys of the analysis file's `metaSignature` section. */
  paramsSchema?: z.ZodObject;
  /** Whether it runs only if `metaSignature.methods` names it. */
  isOptIn?: boolean;
  /** The universe of the enrichment test, if the learner selects genes. */
  selectsFrom?: "common genes" | "all genes";
  /**
   * Whether the location and scale of `Prediction.risk` mean the same in every cohort, as those of a linear
   * predictor of covariates do. Otherwise, calibration standardises the risk scores within each cohort.
   */
  hasAbsoluteRisk?: boolean;
  /** Whether it receives `PredictionFeatures.covariates`. It runs by default only if a training study has any. */
  usesCovariates?: boolean;
  modelFormat: ModelFormat<Model>;
  /** Every task that `fit` and `predict` define. */
  tasks: AnyTask[];
  fit(context: FitContext, training: TrainingSet[], params: Params): Promise<TrainedModel<Model>>;
  predict(
    run: TaskRunner,
    model: Ref<Model>,
    features: PredictionFeatures,
  ): Promise<Ref<Prediction>>;
}

/** A learner with its parameters, under the name that it has in the result tables. */
export interface Method {
  name: string;
  learner: Learner;
  fit: (context: FitContext, training: TrainingSet[]) => Promise<TrainedModel>;
}

export function createMethod<Params>(
  learner: Learner<Params>,
  params: Params,
  name = learner.name,
): Method {
  const selectFeatures = (features: PredictionFeatures) =>
    learner.usesCovariates ? features : omitCovariates(features);
  const selectInputs = (set: TrainingSet) => ({
    ...toTrainingSet(set),
    features: selectFeatures(set.features),
  });
  return {
    name,
    learner: {
      ...learner,
      predict: (run, model, features) => learner.predict(run, model, selectFeatures(features)),
    },
    fit: (context, training) =>
      learner.fit(
        { ...context, pool: context.pool.map(omitCovariates) },
        training.map(selectInputs),
        params,
      ),
  };
}
