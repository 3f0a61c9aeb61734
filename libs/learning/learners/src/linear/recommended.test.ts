import { computeConcordance } from "@metafactor/evaluation";
import { createRange, getRow, selectRows, argsortByMagnitude } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { poolStudies, scoreCohort, computeStandardScores } from "@metafactor/classifier";
import {
  drawCohort,
  computeMaxAbsDifference,
} from "../../../../methods/classifier/src/test/cohorts";
import { coxLearner } from "./cox";
import { fitRecommendedModel } from "./recommended";

// The second study lacks ten of the twenty prognostic genes, and has one that is constant.
const training = [0, 10].map((from) => {
  const cohort = drawCohort(`study ${from}`, 150, 400, 20);
  getRow(cohort.values, 399).fill(7);
  return {
    ...cohort,
    values: computeStandardScores(selectRows(cohort.values, createRange(400).slice(from))),
  };
});
const model = fitRecommendedModel(training);
const newCohort = drawCohort("new", 300, 400, 20);

it("weights prognostic genes that only one study measured, and no constant gene", () => {
  const { columnIds, values } = model.weights;
  const genes = newCohort.values.rowIds;
  expect(genes.slice(0, 10).every((gene) => values[columnIds.indexOf(gene)] > 0)).toBe(true);
  expect(columnIds).not.toContain(genes[399]);
});

it("has in cox a comparator that ranks such genes with the shared ones", () => {
  const { weights } = coxLearner.fitWeights(poolStudies(training), {});
  const topGenes = argsortByMagnitude(weights).slice(0, 20);
  expect(topGenes.filter((gene) => gene < 10).length).toBeGreaterThanOrEqual(8);
});

it("predicts a new cohort, whatever its units and the order of its genes", () => {
  const { risk, coverage } = scoreCohort(model, newCohort.values);
  expect(computeConcordance(risk, newCohort).value).toBeGreaterThan(0.66);
  for (const score of coverage) expect(score.coverage).toBeCloseTo(1);
  const other = selectRows(newCohort.values, createRange(400).reverse());
  other.values = other.values.map((value) => 8 + 3 * value);
  expect(computeMaxAbsDifference(scoreCohort(model, other).risk, risk)).toBeLessThan(1e-10);
});

it("says when a cohort has too few of the genes", () => {
  const { coverage } = scoreCohort(
    model,
    selectRows(newCohort.values, createRange(400).slice(380)),
  );
  expect(coverage.map(({ withheld }) => withheld)).toEqual([true]);
});
