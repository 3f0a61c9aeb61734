import type { Matrix } from "@metafactor/matrix";

export interface SurvivalData {
  /** Covariates × patients, without missing values. */
  candidates: Matrix;
  years: ArrayLike<number>;
  /** 1 for an event, 0 for a censored time. */
  events: ArrayLike<number>;
  /**
   * Each patient's study index, if there are several studies. Each study has a separate baseline
   * hazard.
   */
  studies?: ArrayLike<number>;
}

/** One term of the linear predictor: coefficient × (value − centre) / spread. */
export interface RiskTerm {
  name: string;
  centre: number;
  /** The standard deviation; 0 for a constant candidate, which enters no model. */
  spread: number;
  /**
   * The model-averaged log hazard ratio per standard deviation, counting 0 where it is excluded.
   */
  coefficient: number;
}

export interface CovariateSummary extends RiskTerm {
  inclusionProbability: number;
}

export interface BaselineHazard {
  shape: number;
  intercept: number;
}

/**
 * A model at its posterior mode, for standardized covariates and scaled time. `shape` and
 * `intercept` are those of the first study.
 */
export interface WeibullModel extends BaselineHazard {
  /** Indices into `SurvivalFit.covariates`, ascending. Empty for the null model. */
  covariates: number[];
  logScore: number;
  /** The posterior probability, normalized over the retained models. */
  probability: number;
  coefficients: number[];
  /** The baseline hazards of the other studies, in order of their first patient. */
  otherBaselines: BaselineHazard[];
}

/** The models that a search retained, and their average. */
export interface ModelAverage {
  /** One summary per candidate, in the same order. */
  covariates: CovariateSummary[];
  /** The retained models, by descending score. */
  models: WeibullModel[];
  /** Years per unit of model time, in the first study. */
  timeScale: number;
}

export interface SurvivalFit extends ModelAverage {
  /** Each patient's predicted median survival, in the order of the candidates' columns. */
  medianYears: number[];
  /** The number of models that the search scored, and the number that it fitted (cache misses). */
  work: { scored: number; fitted: number };
}
