import { expect, it } from "vitest";
import { prepareTestAnalysis, createSampleTable, createStudyYaml } from "../test/prepare";

const OUTCOME = { t: "1 2 3 4 5 6 7 8", e: "1 0 1 0 1 0 1 0" };

async function readClinical(columns, validation = "") {
  const yaml = createStudyYaml(
    "outcome: { time: t, unit: years, event: e }",
    `factors: { studies: a, anchors: A }\nvalidation: { ${validation} }`,
  );
  return (
    await prepareTestAnalysis(yaml, { "s.tsv": createSampleTable({ ...OUTCOME, ...columns }) })
  ).clinical;
}

it("detects standard clinical covariates in any of their codings", async () => {
  const { facts, covariates, subgroups } = await readClinical({
    AGE_AT_DIAGNOSIS: "40 50 60 70 45 55 65 >89",
    "Size..cm": "1 2 3 4 1.5 2 2 2",
    nhg: "G1 G2 G3 I II III 2 NA",
    posnodes: "0 0 3 12 0 1 0 0",
    ER_STATUS: "Positive neg ER+ ER- 1 0 NA NA",
    stage_of_life: "1 2 3 4 5 6 7 8",
  });
  expect([...facts.size]).toEqual([10, 20, 30, 40, 15, 20, 20, 20]);
  expect([...facts.grade]).toEqual([1, 2, 3, 1, 2, 3, 2, NaN]);
  expect([...facts.er]).toEqual([1, 0, 1, 0, 1, 0, NaN, NaN]);
  expect(covariates.map(({ name }) => name)).toEqual([
    "AGE_AT_DIAGNOSIS",
    "Size..cm",
    "nhg",
    "posnodes",
  ]);
  expect(subgroups.map(({ name, labels }) => [name, labels[2]])).toEqual([
    ["nodes", "positive"],
    ["ER", "positive"],
  ]);
});

it.each([
  [
    "ajcc_pathologic_tumor_stage",
    "stage",
    "Stage_IIIA 3 iib IV IIIC1 0 Stage_X I/II",
    [3, 3, 2, 4, 3, 0, NaN, NaN],
  ],
  ["FIGO.stage", "stage", "1a 2.0 3c IA1 4 9 unknown NA", [1, 2, 3, 1, 4, NaN, NaN, NaN]],
  ["Gender", "sex", "M male F Female m f unknown NA", [1, 1, 0, 0, 1, 0, NaN, NaN]],
  ["grade", "grade", "Grade_1 G2 III 2 2 2 2 GX", [1, 2, 3, 2, 2, 2, 2, NaN]],
  [
    "age_at_diagnosis",
    "age",
    "14610 21915 14610 14610 14610 14610 14610 NA",
    [40, 60, 40, 40, 40, 40, 40, NaN],
  ],
])("reads the column %s as %s", async (heading, fact, cells, expected) => {
  expect([...(await readClinical({ [heading]: cells })).facts[fact]]).toEqual(expected);
});

it("does not dichotomise a continuous ER score", async () => {
  expect((await readClinical({ er: "0 10 80 90 0 5 100 1" })).subgroups).toEqual([]);
});

it("reads only the named columns, and keeps their missing values", async () => {
  const columns = { age: "40 50 60 70 45 55 65 75", stage: "a b c a b c a NA" };
  const { covariates, subgroups } = await readClinical(
    columns,
    "covariates: stage, subgroups: stage",
  );
  expect(covariates.map(({ variables }) => variables.map((x) => [x[1], x[7]]))).toEqual([
    [
      [1, NaN],
      [0, NaN],
    ],
  ]);
  expect(subgroups).toMatchObject([{ name: "stage" }]);
});

it.each([
  ["covariates: t", /is the outcome/],
  ["subgroups: stag", /No cohort has a usable column "stag"/],
  ["baselines: NOPE", /neither a gene list nor a gene/],
  ["baselines: [A, A]", /appears twice/],
  ["folds: 1", /two folds or more/],
])("rejects %s", async (validation, message) => {
  await expect(readClinical({}, validation)).rejects.toThrow(message);
});
