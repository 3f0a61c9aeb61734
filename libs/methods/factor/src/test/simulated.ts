import {
  addScaledVector,
  computeCorrelation,
  createMatrixFromRows,
  createRange,
  getRows,
} from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { createInlineRunner } from "@metafactor/task";
import { fitFactors, searchFactors } from "../fit";
import { factorSettings, searchSettings } from "../settings";

export const drawNormals = (random, length) =>
  Float64Array.from({ length }, () => random.drawNormal());

/** Genes g0, g1, …: each is its loadings times the scores, plus noise. */
export function simulateExpression(loadings, scores, noise, random) {
  const samples = createRange(scores[0].length).map((sample) => `s${sample}`);
  const rows = loadings.map((weights) => {
    const row = drawNormals(random, samples.length).map((value) => noise * value);
    weights.forEach((weight, factor) => addScaledVector(row, scores[factor], weight));
    return row;
  });
  return createMatrixFromRows(
    rows.map((_, gene) => `g${gene}`),
    samples,
    rows,
  );
}

/** Each gene loads on each factor with probability `fraction`. */
export function simulateOverlappingFactors({
  genes,
  samples,
  factors,
  share: fraction,
  seed,
  noise = 1,
}) {
  const random = new RandomGenerator(`overlapping/${seed}`);
  const scores = createRange(factors).map(() => drawNormals(random, samples));
  const drawLoading = () => Math.sign(random.drawNormal()) * (0.5 + random.drawUniform());
  const loadings = createRange(genes).map(() =>
    scores.map(() => (random.drawUniform() < fraction ? drawLoading() : 0)),
  );
  return { scores, loadings, expression: simulateExpression(loadings, scores, noise, random) };
}

/** For each true factor, the fitted factor with the highest absolute correlation. */
export function matchFactors(truth, fitted) {
  return truth.map((scores) => {
    const correlations = getRows(fitted).map((row) => Math.abs(computeCorrelation(row, scores)));
    const r = Math.max(...correlations);
    return { r, factor: correlations.indexOf(r) };
  });
}

async function runInline(expression, fitModel) {
  const { run, load, save } = createInlineRunner();
  const { fit, convergence } = await fitModel(run, await save(expression));
  return { ...(await load(fit)), convergence };
}

export const fitTestFactors = (data, factors, settings = {}) =>
  runInline(data, (run, expression) =>
    fitFactors(run, { expression }, factors, factorSettings.parse(settings), "test"),
  );

export const searchTestFactors = (data, anchors, settings = {}) =>
  runInline(data, (run, expression) => {
    const parsed = factorSettings.extend(searchSettings.shape).parse(settings);
    return searchFactors(run, { expression, anchors }, parsed, "test");
  });
