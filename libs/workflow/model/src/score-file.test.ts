import { computeStandardScores, trimModel } from "@metafactor/classifier";
import { fitRecommendedModel } from "@metafactor/learners";
import { writeMatrix } from "@metafactor/formats";
import {
  getColumn,
  computeCorrelation,
  createMatrixFromRows,
  createRange,
  getRow,
  getRows,
  selectColumns,
  selectRows,
  stackRows,
  computeStandardDeviation,
} from "@metafactor/matrix";
import { buildProjectionModel } from "@metafactor/projection";
import { describe, expect, it } from "vitest";
import { drawCohort } from "../../../methods/classifier/src/test/cohorts";
import { decodeModel, encodeModel } from "./model-file";
import { addReference, scoreFile } from "./score-file";

const training = drawCohort("training", 100, 40, 24);
const genes = training.values.rowIds;
const variables = ["term", ...genes.slice(0, 20)];
const models = {
  meta: {
    joinBy: "symbol",
    symbols: genes,
    platforms: [],
    scores: trimModel(
      fitRecommendedModel([{ ...training, values: computeStandardScores(training.values) }]),
    ),
  },
  factors: {
    joinBy: "symbol",
    probes: genes.map((symbol) => ({ feature: symbol, symbol })),
    projection: buildProjectionModel({
      fit: {
        loadings: createMatrixFromRows(
          variables,
          ["F1"],
          variables.map(() => [0.6]),
        ),
        noiseVariance: new Float64Array(variables.length).fill(0.64),
        scores: createMatrixFromRows(["F1"], ["a", "b", "c"], [[-1, 0, 1]]),
        dirichlet: { mass: 5 },
      },
      expression: training.values,
      weights: [
        createMatrixFromRows(["term"], genes, [genes.map((_, gene) => (gene < 24 ? 1 : 0.1))]),
      ],
      anchors: ["term"],
    }),
    risk: ["F1", "term"].map((name) => ({ name, centre: 0, spread: 1, coefficient: 0.5 })),
  },
};
const createFile = (matrix) => ({
  name: "x.tsv",
  bytes: Buffer.from([...writeMatrix(matrix, "id")].join("")),
});
/** Simulates another platform: intensities, with an extra low-variance probe for the first gene. */
function simulateIntensities(stream, patients) {
  const { values } = drawCohort(stream, patients, 40, 24);
  const lowVarianceProbe = selectRows(values, [0]);
  const all = stackRows(
    { ...lowVarianceProbe, values: lowVarianceProbe.values.map((x) => x / 9 + 3) },
    values,
  );
  getRows(all).forEach((row, index) => row.set(row.map((x) => 2 ** (x + 7 + (index % 4)))));
  return all;
}
const lab = simulateIntensities("lab", 80);

describe.each(Object.keys(models))("the %s model under a reference", async (kind) => {
  const added = await addReference(models[kind], "lab", createFile(lab), { normalize: ["log2"] });
  const model = decodeModel({ name: "model.mfm", bytes: encodeModel(added.model) });
  const score = (matrix, options) =>
    scoreFile(model, createFile(matrix), { reference: "lab", ...options });

  it("gives a sample identical scores alone and in a batch", async () => {
    const batch = simulateIntensities("patients", 8);
    // Add a zero, two missing-value patterns, a sample that is almost entirely missing, and a
    // constant gene.
    getRow(batch, 3)[0] = 0;
    for (const row of [2, 5, 30]) getRow(batch, row).fill(NaN, 1, 3);
    getRow(batch, 7)[2] = NaN;
    for (const row of getRows(batch).slice(0, 38)) row[3] = NaN;
    getRow(batch, 39).fill(900);
    const batchResult = await score(batch);
    expect([...batchResult.risk].map(Number.isFinite)).toEqual(
      createRange(8).map((index) => index !== 3),
    );
    expect(batchResult.warnings.join("\n")).toMatch(/^s3: No risk/m);
    await expect(score(selectColumns(batch, [3]))).rejects.toThrow(/Too few genes/);
    for (const sample of [0, 1, 2, 4, 5, 6, 7]) {
      const singleResult = await score(selectColumns(batch, [sample]));
      expect([...singleResult.risk, ...singleResult.scores.values]).toEqual([
        batchResult.risk[sample],
        ...getColumn(batchResult.scores, sample),
      ]);
    }
  });

  it("agrees with the scores that the reference's own samples get as a cohort", async () => {
    const cohort = await score(lab, { reference: undefined, normalize: ["log2"] });
    const { risk, scores } = await score(lab);
    const expected = [cohort.risk, ...getRows(cohort.scores)];
    [risk, ...getRows(scores)].forEach((row, index) =>
      expect(computeCorrelation(row, expected[index])).toBeGreaterThan(0.85),
    );
  });

  it.each([0.5, -3, 6])("ignores an offset of %f in one sample's log2 values", async (offset) => {
    const batch = simulateIntensities("patients", 3);
    for (const row of [2, 5, 30]) getRow(batch, row)[1] = NaN;
    const expected = await score(batch);
    for (const sample of createRange(3)) {
      const values = batch.values.map((x, cell) => (cell % 3 === sample ? x * 2 ** offset : x));
      const { risk, scores, warnings } = await score({ ...batch, values });
      expect([...risk, ...scores.values]).toEqual(
        [...expected.risk, ...expected.scores.values].map((x) => expect.closeTo(x, 9)),
      );
      expect(warnings).toEqual(expected.warnings);
    }
  });

  it("warns that a reference from format 1 subtracts no offset", async () => {
    const references = [{ ...model.references[0], offsetModel: undefined }];
    const { warnings } = await scoreFile({ ...model, references }, createFile(lab), {
      reference: "lab",
    });
    expect(warnings).toEqual([expect.stringMatching(/offset.*changes its scores.*--reference/)]);
  });

  it.each([{ reference: "lab" }, { reference: undefined, normalize: ["log2"] }])(
    "rejects a file with 2 of the model's genes: %o",
    (options) =>
      expect(score(selectRows(lab, [2, 3]), options)).rejects.toThrow(
        /x.tsv: Too few genes.* 2 of the model's 40 genes, and at least 10 are required/,
      ),
  );

  it("keeps a score's scale when a third of the genes are absent", async () => {
    const complete = await score(lab);
    const partial = await score(
      selectRows(
        lab,
        createRange(41).filter((row) => row % 3 !== 2),
      ),
    );
    expect(computeCorrelation(partial.risk, complete.risk)).toBeGreaterThan(0.93);
    expect(computeStandardDeviation(getRows(partial.scores).at(-1))).toBeCloseTo(1, 1);
  });

  it("returns NaN for a sample on a different scale", async () => {
    const { risk, warnings } = await score({ ...lab, values: lab.values.map((x) => x ** 5) });
    expect([risk.every(Number.isNaN), warnings]).toEqual([
      true,
      [expect.stringMatching(/^Nothing is scored/)],
    ]);
  });

  it("rejects input that does not match the reference", async () => {
    await expect(score(lab, { reference: "lob" })).rejects.toThrow(/no reference "lob".*"lab"/);
    await expect(score(lab, { normalize: ["none"] })).rejects.toThrow(/normalised by log2/);
    await expect(score({ ...lab, rowIds: lab.rowIds.map((id) => `${id}_at`) })).rejects.toThrow(
      /probes of the reference/,
    );
    await expect(
      addReference(model, "few", createFile(selectColumns(training.values, createRange(19))), {}),
    ).rejects.toThrow(/at least 20/);
    const [reference] = model.references;
    const bytes = encodeModel({ ...model, references: [{ ...reference, features: ["one"] }] });
    expect(() => decodeModel({ name: "model.mfm", bytes })).toThrow(/corrupt/);
  });
});

describe("between-sample normalisation steps", () => {
  /**
   * Simulates counts of the model's genes and 1,500 others at several depths, with one highly
   * expressed gene.
   */
  function simulateCounts(patients) {
    const { values } = drawCohort("reads", patients, 1540, 24);
    getRows(values).forEach((row, index) => {
      const getLogLevel = (j) => 5 + (index % 7) + (j % 4) + (index === 1000 ? 2 * (j % 5) : 0);
      row.set(row.map((x, j) => Math.round(2 ** (x / 2 + getLogLevel(j)))));
    });
    return values;
  }
  const reads = simulateCounts(30);
  const createScorer = async (normalize) => {
    const { model } = await addReference(models.meta, "lab", createFile(reads), { normalize });
    const saved = decodeModel({ name: "model.mfm", bytes: encodeModel(model) });
    return (matrix) => scoreFile(saved, createFile(matrix), { reference: "lab" });
  };

  it.each([
    "log-cpm",
    "tmm,log-cpm",
    "log2,quantile",
    "quantile,log2",
    "log2,median-center-samples",
  ])("are reproduced for a single sample: %s", async (steps) => {
    const normalize = steps.split(",");
    const score = await createScorer(normalize);
    const { risk } = await score(reads);
    expect((await score(selectColumns(reads, [7]))).risk[0]).toBe(risk[7]);
    const cohort = await scoreFile(models.meta, createFile(reads), { normalize });
    // log-cpm alone leaves an offset for each library's composition, and only the cohort scores keep it.
    const tolerance = steps === "log-cpm" ? 0.25 : 0.15;
    expect(
      Math.max(...risk.map((value, index) => Math.abs(value - cohort.risk[index]))),
    ).toBeLessThan(tolerance);
  });

  it("reject a file with only the model's genes, and steps that cannot be reproduced", async () => {
    const score = await createScorer(["tmm", "log-cpm"]);
    await expect(score(selectRows(reads, createRange(40)))).rejects.toThrow(/cannot be normalised/);
    await expect((await createScorer(["log2", "scale"]))(reads)).rejects.toThrow(
      /by scale, which cannot be repeated/,
    );
  });
});
