import { createMatrixFromRows, createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { buildProjectionModel } from "../build-model";

/** Genes g0–g29 load on F1, whose founder is the signature `s`, and g30–g35 load on F2. */
export function simulateCohort(samples, stream = "cohort") {
  const random = new RandomGenerator(stream);
  const ids = createRange(samples).map((i) => `p${i}`);
  const truth = createRange(2).map(() => ids.map(() => random.drawNormal()));
  const genes = createRange(36).map((gene) => `g${gene}`);
  const rows = genes.map((_, gene) =>
    truth[gene < 30 ? 0 : 1].map(
      (score) => 8 + (1 + gene / 10) * (0.8 * score + 0.6 * random.drawNormal()),
    ),
  );
  return {
    expression: createMatrixFromRows(genes, ids, rows),
    scores: createMatrixFromRows(["F1", "F2"], ids, truth),
  };
}

export function createTrainedModel(dirichlet = null) {
  const { expression, scores } = simulateCohort(200);
  const genes = expression.rowIds;
  const loadings = createMatrixFromRows(["s", ...genes], scores.rowIds, [
    [0.95, 0],
    ...genes.map((_, gene) => (gene < 30 ? [0.8, 0] : [0, 0.8])),
  ]);
  const noiseVariance = Float64Array.from([0.1, ...genes.map(() => 0.36)]);
  const signature = [...genes.slice(0, 30), "only in the experiment"];
  return buildProjectionModel({
    fit: { scores, loadings, noiseVariance, dirichlet },
    expression,
    weights: [createMatrixFromRows(["s"], signature, [signature.map(() => 1)])],
    anchors: ["s"],
  });
}
