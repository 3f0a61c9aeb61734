import { computeLinearScore, computeStandardScores, poolStudies } from "@metafactor/classifier";
import { computeConcordance } from "@metafactor/evaluation";
import { withArena } from "@metafactor/kernels";
import {
  computeMean,
  createRange,
  getRow,
  getRows,
  scaleVector,
  selectRows,
} from "@metafactor/matrix";
import { expect, it } from "vitest";
import {
  computeMaxAbsDifference,
  createCohort,
  drawCohort,
} from "../../classifier/src/test/cohorts";
import { PooledDesign } from "./design";
import { fitRidge, fitTunedRidge, getCrossFittedScores } from "./fit-ridge";
import { estimateGeneVariances } from "./gene-variances";
import reference from "./test/reference.json";

const drawStudies = (label, count, patients, genes, prognostic) =>
  createRange(count).map((study) => {
    const cohort = drawCohort(`${label} ${study}`, patients, genes, prognostic);
    return { ...cohort, values: computeStandardScores(cohort.values) };
  });

it.each(["cox", "logistic"])("gives the %s coefficients of glmnet", (family) => {
  const cohorts = [1, 2].map((study) => {
    const selectStudy = (values) => values.filter((_, i) => reference.study[i] === study);
    const years = reference.years.map((time) => (family === "cox" ? time : NaN));
    return createCohort(
      reference.genes.map(selectStudy),
      selectStudy(years),
      selectStudy(reference.events),
    );
  });
  const weights = fitRidge(poolStudies(cohorts), reference.penalty, 1e-10);
  expect(Math.max(...reference[family])).toBeGreaterThan(0.1);
  expect(computeMaxAbsDifference(weights, reference[family])).toBeLessThan(1e-5);
});

it("converges, when tuned, to the fit at the selected penalty", () => {
  const pool = poolStudies(drawStudies("tuned", 3, 60, 150, 20));
  const { weights, priorVariance } = fitTunedRidge(pool);
  const expected = fitRidge(pool, (150 * 59) / 60 / priorVariance, 1e-10);
  expect(computeMaxAbsDifference(weights, expected)).toBeLessThan(0.01 * Math.max(...expected));
});

it.each([1, 4])(
  "cross-fits noise to a C of 0.5 in %i studies, which the fit itself overfits",
  (count) => {
    const results = createRange(12 / count).flatMap((repeat) => {
      const pool = poolStudies(drawStudies(`noise ${repeat}`, count, 100, 300, 0));
      const fit = fitTunedRidge(pool);
      return getCrossFittedScores(pool, fit).map((scores, index) => {
        const study = pool.studies[index];
        return [scores, computeLinearScore(study, fit.weights)].map(
          (risk) => computeConcordance(risk, study.cohort).value,
        );
      });
    });
    expect(Math.abs(computeMean(results.map(([heldOut]) => heldOut)) - 0.5)).toBeLessThan(0.04);
    expect(computeMean(results.map(([, apparent]) => apparent))).toBeGreaterThan(0.75);
  },
);

it("gives a larger prior variance to a variable gene, and to one whose co-expression replicates", () => {
  const cohorts = drawStudies("priors", 3, 200, 40, 30).map((cohort, study) => {
    // Gene 29 has the opposite correlations in one study, and only that study has gene 28.
    if (study === 0) scaleVector(getRow(cohort.values, 29), -1);
    const genes = createRange(39).filter((gene) => study === 0 || gene !== 28);
    const standardDeviations = Float64Array.from(genes, (gene) => (gene < 10 ? 2 : 1));
    return { ...cohort, values: selectRows(cohort.values, genes), standardDeviations };
  });
  const pool = poolStudies(cohorts);
  const variances = withArena((arena) =>
    estimateGeneVariances(pool, new PooledDesign(arena, pool)),
  );
  expect(variances[0] / variances[10]).toBeCloseTo(4, 0);
  expect(variances[28] / variances[10]).toBeCloseTo(1, 0);
  expect(variances[29] / variances[10]).toBeLessThan(0.3);
  expect(computeMean(variances.slice(30)) / variances[10]).toBeLessThan(0.4);
});

it("gives zero weights if no gene varies", () => {
  const [cohort] = drawStudies("constant", 1, 30, 5, 0);
  const values = selectRows(cohort.values, [0, 1]);
  for (const row of getRows(values)) row.fill(0);
  const prior = { hasGeneVariances: true, studyVariance: 0.25 };
  expect([...fitTunedRidge(poolStudies([{ ...cohort, values }]), prior).weights]).toEqual([0, 0]);
});
