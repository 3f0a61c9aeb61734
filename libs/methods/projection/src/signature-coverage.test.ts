import { computeCorrelation, createRange, selectRows } from "@metafactor/matrix";
import { computeSignatureScores } from "@metafactor/regression";
import { expect, it } from "vitest";
import { computeSignatureCoverage } from "./signature-coverage";
import { simulateCohort, createTrainedModel } from "./test/cohort";

it.each([1, 3, 15, 30])("predicts the r² between a signature and its first %i genes", (count) => {
  const model = createTrainedModel();
  const { expression } = simulateCohort(5000, "large");
  const [whole, part] = [expression, selectRows(expression, createRange(count))].map(
    (genes) => computeSignatureScores(model.signatures.weights, genes).values,
  );
  const [coverage] = computeSignatureCoverage(
    model,
    model.genes.ids.map((_, gene) => gene < count),
  );
  expect(Math.abs(coverage - computeCorrelation(whole, part) ** 2)).toBeLessThan(0.07);
});
