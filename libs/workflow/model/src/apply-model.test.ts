import { computeStandardScores, trimModel } from "@metafactor/classifier";
import { fitRecommendedModel } from "@metafactor/learners";
import { createRange, selectColumns, selectRows } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { drawCohort } from "../../../methods/classifier/src/test/cohorts";
import { applyModel } from "./apply-model";
import { decodeModel, encodeModel } from "./model-file";

const cohort = drawCohort("model", 100, 60, 20);
const scores = trimModel(
  fitRecommendedModel([{ ...cohort, values: computeStandardScores(cohort.values) }]),
);
const genes = scores.weights.columnIds;
const model = {
  method: "recommended",
  joinBy: "symbol",
  symbols: genes.map((gene, index) => (index > 0 ? gene : null)),
  platforms: [genes.map((gene) => `${gene}_at`), genes.map(() => null)],
  scores,
};
const roundTrip = (saved) => decodeModel({ name: "model.mfm", bytes: encodeModel(saved) });

it("round-trips a meta-signature model, and rejects one with inconsistent dimensions", () => {
  expect(roundTrip(model)).toEqual(model);
  expect(() => roundTrip({ ...model, platforms: [["one"]] })).toThrow(/corrupt/);
});

it("computes risk scores only for a cohort with enough samples and genes", async () => {
  const complete = await applyModel(model, cohort.values);
  expect([complete.risk.every(Number.isFinite), complete.warnings]).toEqual([true, []]);
  const twoGenes = await applyModel(model, selectRows(cohort.values, [58, 59]));
  expect([twoGenes.risk.every(Number.isNaN), twoGenes.warnings]).toEqual([
    true,
    [expect.stringMatching(/^No risk/)],
  ]);
  await expect(applyModel(model, selectColumns(cohort.values, createRange(19)))).rejects.toThrow(
    /at least 20/,
  );
});
