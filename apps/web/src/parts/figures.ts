export {
  createEnrichmentFigure,
  createHeatMapFigure,
  createRatioFigure,
  createRocFigure,
  createSurvivalFigure,
  serializeSvg,
  createWeightsFigure,
} from "@metafactor/figures";
