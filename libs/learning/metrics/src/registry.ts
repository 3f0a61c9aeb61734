import type { Metric } from "@metafactor/learning";
import { brierScoreMetric, scaledBrierScoreMetric } from "./definitions/brier-score";
import { calibrationSlopeMetric } from "./definitions/calibration-slope";
import { clinicalMetrics } from "./definitions/clinical";
import {
  binaryAucMetric,
  concordanceMetric,
  meanConcordanceMetric,
} from "./definitions/concordance";
import { dIndexMetric } from "./definitions/d-index";
import { hazardRatioMetric } from "./definitions/hazard-ratio";
import { areaUnderCurveMetric, groupSurvivalMetrics } from "./definitions/horizon";
import { coverageMetric, geneCountMetric } from "./definitions/model-size";
import { observedExpectedMetric } from "./definitions/observed-expected";
import { logisticOddsRatioMetric, oddsRatioMetric } from "./definitions/odds-ratio";
import { randomSignatureMetrics } from "./definitions/random-signatures";
import { treatmentMetrics } from "./definitions/treatment";
import { unoConcordanceMetric } from "./definitions/uno-concordance";

/** In the order of the result tables. */
export const allMetrics: Metric[] = [
  concordanceMetric,
  binaryAucMetric,
  meanConcordanceMetric,
  hazardRatioMetric,
  logisticOddsRatioMetric,
  dIndexMetric,
  oddsRatioMetric,
  areaUnderCurveMetric,
  ...groupSurvivalMetrics,
  unoConcordanceMetric,
  calibrationSlopeMetric,
  observedExpectedMetric,
  brierScoreMetric,
  scaledBrierScoreMetric,
  ...clinicalMetrics,
  ...treatmentMetrics,
  ...randomSignatureMetrics,
  coverageMetric,
  geneCountMetric,
];
