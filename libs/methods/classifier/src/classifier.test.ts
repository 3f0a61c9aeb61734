import { expect, it } from "vitest";
import { computeRiskIndex, trainClassifier } from "./classifier";
import { classifierSettings } from "./settings";
import { drawCohort, computeMaxAbsDifference, reference, referenceCohorts } from "./test/cohorts";

it("assigns the same leave-one-out risk groups as R", () => {
  const settings = classifierSettings.parse({ sizes: [5], percentiles: [60] });
  const { genes, high, folds } = trainClassifier(referenceCohorts, settings);
  expect(high.flatMap((groups) => [...groups])).toEqual(reference.groups.high);
  const smallest = reference.byStudy.pValues.toSorted((a, b) => a - b).slice(0, 5);
  expect(
    computeMaxAbsDifference(
      genes.map(({ pValue }) => Math.log(pValue)),
      smallest.map(Math.log),
    ),
  ).toBeLessThan(1e-8);
  expect(folds).toBe(
    reference.years.filter((years, i) => reference.events[i] || years >= 3).length,
  );
});

it("chooses the median of the sizes whose error is within a standard error of the minimum", () => {
  const cohort = drawCohort("sizes", 200, 400, 10);
  const { genes, percentile, errors } = trainClassifier(
    [cohort],
    classifierSettings.parse({ error: "plain" }),
  );
  const minError = Math.min(...errors.map(({ error }) => error));
  const withinTolerance = errors.filter(
    ({ error }) => error <= minError + Math.sqrt((minError * (1 - minError)) / 200),
  );
  expect(withinTolerance.length).toBeLessThan(errors.length / 2);
  const sizes = [...new Set(withinTolerance.map(({ size }) => size))];
  expect(sizes.length).toBeGreaterThan(2);
  expect(genes.length).toBe(sizes[Math.floor(sizes.length / 2)]);
  expect(withinTolerance).toContainEqual(
    expect.objectContaining({ size: genes.length, percentile }),
  );
});

it("can choose the size and cutoff of minimum error, with sizes capped at the gene count", () => {
  const cohorts = ["a", "b"].map((name) => drawCohort(name, 100, 45, 10));
  const classifier = trainClassifier(cohorts, classifierSettings.parse({ tolerance: 0 }));
  const { genes, percentile, errors } = classifier;
  expect([...new Set(errors.map(({ size }) => size))]).toEqual([10, 20, 30, 40, 45]);
  const [best] = errors.toSorted((a, b) => a.error - b.error || b.size - a.size);
  expect([genes.length, percentile]).toEqual([best.size, best.percentile]);
  expect(genes.slice(0, 8).every(({ gene, weight }) => gene < "g010" && weight > 0)).toBe(true);

  const { values } = cohorts[0];
  const expected = genes.reduce(
    (total, { gene, weight }) => total + weight * values.values[100 * values.rowIds.indexOf(gene)],
    0,
  );
  expect(computeRiskIndex(classifier, values)[0]).toBeCloseTo(expected, 12);
});
