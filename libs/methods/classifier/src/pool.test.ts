import { selectRows } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { computeCoxScores, poolStudies } from "./pool";
import { computeMaxAbsDifference, reference, referenceCohorts } from "./test/cohorts";

const computeSquaredScores = (cohorts) =>
  computeCoxScores(poolStudies(cohorts)).map((score) => score * score);
const [first, ...others] = referenceCohorts;

it("gives the score tests of coxph, stratified by study", () => {
  expect(
    computeMaxAbsDifference(computeSquaredScores(referenceCohorts), reference.cox.all),
  ).toBeLessThan(1e-9);
});

it("tests each gene in the studies that measured it", () => {
  const { all, withoutFirst } = reference.cox;
  const partial = { ...first, values: selectRows(first.values, [1, 0]) };
  expect(
    computeMaxAbsDifference(computeSquaredScores([partial, ...others]), [
      ...all.slice(0, 2),
      ...withoutFirst.slice(2),
    ]),
  ).toBeLessThan(1e-9);
});

it("uses the logistic score test for a binary outcome", () => {
  const untimed = { ...others[1], years: others[1].years.map(() => NaN) };
  expect(
    computeMaxAbsDifference(computeSquaredScores([untimed]), reference.cox.yesNo),
  ).toBeLessThan(1e-9);
});
