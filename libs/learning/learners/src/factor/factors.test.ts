import {
  createMatrix,
  createMatrixFromRows,
  createRange,
  getRows,
  selectRows,
} from "@metafactor/matrix";
import { expect, it } from "vitest";
import { fitFactorCoefficients } from "./factors";
import { drawCohort } from "../../../../methods/classifier/src/test/cohorts";

it("weighs the prognostic factor, and gives the same risk however the factors are rotated", () => {
  const cohort = drawCohort("slopes", 300, 40, 20);
  const scores = selectRows(cohort.values, [0, 39]);
  const genes = createRange(30).map((gene) => (gene < 10 ? [0.8, 0] : [0, 0.5 + gene / 100]));
  const computeSlopes = (rotate) => {
    const values = createMatrix(scores.rowIds, scores.columnIds);
    const [[a, b], [x, y]] = [getRows(scores), getRows(values)];
    a.forEach((_, i) => ([x[i], y[i]] = rotate([a[i], b[i]])));
    const loadings = createMatrixFromRows(
      createRange(30).map(String),
      scores.rowIds,
      genes.map(rotate),
    );
    return fitFactorCoefficients(loadings, [{ ...cohort, scores: values }]).coefficients;
  };
  const plain = computeSlopes((pair) => pair);
  expect(Math.abs(plain[0])).toBeGreaterThan(2 * Math.abs(plain[1]));
  const turn = ([a, b]) => [0.6 * a + 0.8 * b, 0.6 * b - 0.8 * a];
  expect(computeSlopes(turn)).toEqual(turn(plain).map((slope) => expect.closeTo(slope, 6)));
});
