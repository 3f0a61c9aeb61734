import { expect, it } from "vitest";
import { evaluateCohorts } from "../test/evaluate-cohorts";

const cohort = {
  risk: [0.3, -1.2, 2.5, 0.9, -0.4, 1.7, -2.1, 0.1, 1.1, -0.8],
  years: [4, 9, 1, 6, 3, 2, 8, 7, 5, 10],
  events: [1, 0, 1, 1, 1, 1, 1, 0, 1, 0],
};

it("equals R's Cox regression on the scaled normal scores of the ranks", () => {
  // coxph(Surv(years, events) ~ I(qnorm((rank(risk) - 3/8) / (10 + 1/4)) / sqrt(8 / pi)))
  const { value, standardError } = evaluateCohorts([cohort]).getValue("d_index");
  expect(Math.log(value)).toBeCloseTo(2.84713394, 6);
  expect(standardError).toBeCloseTo(1.31329858, 6);
});
