export { factorModelLearner, searchWeibullModels } from "./factor/factor-model";
export { factorRiskPredictor, type FactorRiskModel, scoreTrainingSets } from "./factor/factor-risk";
export { factorsLearner } from "./factor/factors";
export * from "./factor/predict-risk";
export * from "./gene-score";
export { linearRiskPredictor, loadStandardizedCohorts } from "./linear/linear-risk";
export { fitRecommendedModel, recommendedLearner } from "./linear/recommended";
export * from "./registry";
export { poeLearner, type ShenParams, trainShenClassifier } from "./shen/shen";
