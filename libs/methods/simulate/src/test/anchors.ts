import {
  addScaledVector,
  getColumn,
  computeCorrelation,
  computeMean,
  createIndexMap,
  createRange,
  getRow,
  standardizeVector,
} from "@metafactor/matrix";

const imputeMean = (values) => {
  const center = computeMean(values.filter(Number.isFinite));
  return values.map((value) => (Number.isNaN(value) ? center : value));
};

/**
 * The correlation, in the discovery cohort, of each anchor's true factor with its signature score.
 * The signature is estimated from the data: differences of group means with |t| above 3.
 */
export function computeAnchorCorrelations({ studies: [experiment, cohort], analysis, truth }) {
  const rowById = createIndexMap(cohort.expression.rowIds);
  const findGroupIndex = ({ treatment, hours }) =>
    experiment.samples.rows.findIndex((row) => row[1] === treatment && row[2] === hours) / 3;
  const fits = truth.effects.rowIds.map((id, row) => {
    const values = imputeMean(getRow(experiment.expression, row));
    const means = createRange(9).map((group) =>
      computeMean(values.subarray(3 * group, 3 * group + 3)),
    );
    const noise = values.reduce((sum, x, i) => sum + (x - means[Math.floor(i / 3)]) ** 2, 0) / 18;
    return {
      means,
      noise,
      tumours: standardizeVector(imputeMean(getRow(cohort.expression, rowById.get(id)))),
    };
  });
  const { scores } = truth.scores[0];
  return truth.anchors.map(({ term, factor }) => {
    const condition = analysis.signatures.experiment.terms[term];
    const [treated, control] = [condition, { ...condition, treatment: "control" }].map(
      findGroupIndex,
    );
    const score = new Float64Array(scores.rowIds.length);
    for (const { means, noise, tumours } of fits) {
      const effect = means[treated] - means[control];
      if (effect ** 2 > 6 * noise) addScaledVector(score, tumours, effect / noise);
    }
    return computeCorrelation(score, getColumn(scores, scores.columnIds.indexOf(factor)));
  });
}
