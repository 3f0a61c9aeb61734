import { computeStandardScores, trimModel } from "@metafactor/classifier";
import { fitRecommendedModel } from "@metafactor/learners";
import { writeMatrix } from "@metafactor/formats";
import {
  computeCorrelation,
  createRange,
  getRow,
  getRows,
  selectRows,
  standardizeRows,
} from "@metafactor/matrix";
import { expect, it } from "vitest";
import { drawCohort } from "../../../methods/classifier/src/test/cohorts";
import { decodeModel, encodeModel } from "./model-file";
import { addReference, scoreFile } from "./score-file";

const createFile = (matrix) => ({
  name: "x.tsv",
  bytes: Buffer.from([...writeMatrix(matrix, "id")].join("")),
});

function createModel(geneCount, prognosticCount) {
  const cohort = drawCohort("training", 150, geneCount, prognosticCount);
  const scores = trimModel(
    fitRecommendedModel([{ ...cohort, values: computeStandardScores(cohort.values) }]),
  );
  return { joinBy: "symbol", symbols: scores.weights.columnIds, platforms: [], scores };
}

/** 300 genes, of which the first 12 are one module. */
function drawPlatform(stream) {
  const { values } = drawCohort(stream, 100, 300, 12);
  getRows(values).forEach((row, gene) => row.set(row.map((x) => x + 5 + (gene % 7))));
  return values;
}

async function createScorer(model, cohort) {
  const added = await addReference(model, "lab", createFile(cohort), {});
  const saved = decodeModel({ name: "model.mfm", bytes: encodeModel(added.model) });
  return (matrix) => scoreFile(saved, createFile(matrix), { reference: "lab" });
}

const [lab, patients] = ["lab", "patients"].map(drawPlatform);
const panelModel = createModel(12, 12);

it("keeps the signal of a one-module panel, by estimating the offset from other genes", async () => {
  const score = await createScorer(panelModel, lab);
  const cohort = await scoreFile(panelModel, createFile(patients), {});
  const { risk, warnings } = await score(patients);
  expect(warnings).toEqual([]);
  expect(computeCorrelation(risk, cohort.risk)).toBeGreaterThan(0.98);
  const shifted = await score({ ...patients, values: patients.values.map((x) => x + 0.5) });
  expect([...shifted.risk]).toEqual([...risk].map((x) => expect.closeTo(x, 9)));
  await expect(score(selectRows(patients, createRange(12)))).rejects.toThrow(/Too few genes/);
});

it("warns when the reference has no genes that distinguish the module from an offset", async () => {
  const score = await createScorer(panelModel, selectRows(lab, createRange(12)));
  expect((await score(patients)).warnings).toEqual([
    expect.stringContaining("cannot be distinguished from an offset"),
  ]);
});

it("limits the influence of an outlier and of an almost constant gene", async () => {
  const cohort = selectRows(lab, createRange(300));
  getRow(cohort, 200).fill(0).fill(0.01, 0, 1);
  const score = await createScorer(panelModel, cohort);
  const samples = selectRows(patients, createRange(300));
  getRow(samples, 200).fill(0);
  const expected = await score(samples);
  getRow(samples, 200).fill(25);
  const { risk } = await score(samples);
  expect([...risk]).toEqual([...expected.risk].map((x) => expect.closeTo(x, 1)));
});

it("gives no score to samples whose genes were centred", async () => {
  const score = await createScorer(createModel(100, 12), lab);
  const { risk, warnings } = await score(standardizeRows(patients));
  expect(risk.every(Number.isNaN)).toBe(true);
  expect(warnings).toEqual([expect.stringMatching(/^Nothing is scored/)]);
});
