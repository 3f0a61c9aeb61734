import { getRows } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { prepareTestAnalysis, createSampleTable, createStudyYaml } from "../test/prepare";

const read = (columns, names, keys = "") =>
  prepareTestAnalysis(
    createStudyYaml(
      `outcome: { time: t, unit: years, event: e }\n    ${keys}`,
      `factors: { studies: a, anchors: A }\nsurvival: { covariates: [${names}] }`,
    ),
    { "s.tsv": createSampleTable({ t: "1 2 3 4 5 6 7 NA", e: "1 0 1 0 1 0 1 0", ...columns }) },
  );

it("encodes text as indicators, and imputes a missing value with the mean of the patients with an outcome", async () => {
  const columns = { NHG: "G2 G1 G3 G3 NA G1 G3 G2", size: "1 2 3 4 5 NA 3 90" };
  const { covariates, warnings } = await read(columns, "grade, size", "rename: { grade: NHG }");
  expect(covariates.rowIds).toEqual(["grade=G2", "grade=G3", "size"]);
  expect(getRows(covariates).map((row) => [...row])).toEqual([
    [1, 0, 0, 0, 1 / 6, 0, 0, 1],
    [0, 0, 1, 1, 0.5, 0, 1, 0],
    [1, 2, 3, 4, 5, 3, 3, 90],
  ]);
  expect(warnings).toMatch(/"size" is missing for 1 patient/);
});

it.each([
  ["1 2 3 4 5 old 7 8", /s.tsv, line 7, column age: "old" is not a number/],
  ["1 1 1 1 1 1 1 2", /a.yaml, line 8: .*same for every patient/],
  ["1 2 NA NA NA NA 3 4", /missing for 4 of 7/],
])("rejects the covariate %s", async (age, message) => {
  await expect(read({ age }, "age")).rejects.toThrow(message);
});

it.each([
  ["E", ""],
  ["died", "rename: { died: e }"],
  ["span", "rename: { span: T }"],
])("rejects the outcome as the covariate %s", async (name, keys) => {
  await expect(read({}, name, keys)).rejects.toThrow(/a.yaml, line 8: .*is the outcome/);
});

it("treats unknown-value codes as missing, and site numbers as categorical", async () => {
  const columns = {
    node: "LN+ LN- LN? LN- Unknown LN+ LN- LN+",
    er: "+ - + - ? + - +",
    age: "1 2 ? 4 5 2 4 8",
    site: "1 2 3 1 2 3 1 2",
  };
  const { covariates } = await read(columns, "node, er, age, site");
  expect(covariates.rowIds).toEqual(["node=LN-", "er=-", "age", "site=2", "site=3"]);
  expect(
    getRows(covariates)
      .slice(0, 3)
      .map((row) => [...row]),
  ).toEqual([
    [0, 1, 0.6, 1, 0.6, 0, 1, 0],
    [0, 1, 0, 1, 0.5, 0, 1, 0],
    [1, 2, 3, 4, 5, 2, 4, 8],
  ]);
});

it("rejects one column as two covariates", async () => {
  await expect(read({ age: "1 2 3 4 5 6 7 8" }, "age, Age")).rejects.toThrow(/"Age" is an earlier/);
});

it.each([
  ["stage", "categorical: [Stage]"],
  ["level", "categorical: [stage]\n    rename: { level: stage }"],
])(
  "treats %s as categorical when `categorical` uses an alias of the column",
  async (name, keys) => {
    const { covariates } = await read({ stage: "1 2 3 1 2 3 1 2" }, name, keys);
    expect(covariates.rowIds).toEqual([`${name}=2`, `${name}=3`]);
  },
);

it("lists the columns that could be covariates, and so not the samples' ids", async () => {
  const { columns } = await prepareTestAnalysis(createStudyYaml(), {
    "s.tsv": createSampleTable({ age: "1 2 3 4 5 6 7 8" }),
  });
  expect(columns).toEqual(["age"]);
});

it.each([
  ["stage", "I II '-- [Discrepancy] I II I II", "II"],
  ["stage", "I II Stage_X X I II I II", "II"],
  ["grade", "G1 G2 GX not_reported G1 G2 G1 G2", "G2"],
  ["extent", "T1 T2 TX Tx T1 T2 T1 T2", "T2"],
  ["spread", "pN0 pN1a pNX NX pN0 pN1a pN0 pN1a", "pN1a"],
  ["pathologic_M", "M0 M1 MX MX M0 M1 M0 M1", "M1"],
])("reads the unassessed values of %s (%s) as missing", async (name, cells, level) => {
  const { covariates, warnings } = await read({ [name]: cells }, name);
  expect(covariates.rowIds).toEqual([`${name}=${level}`]);
  expect([...covariates.values]).toEqual([0, 1, 0.4, 0.4, 0, 1, 0, 1]);
  expect(warnings).toContain(`"${name}" is missing for 2 patients`);
});

it("keeps X, XX and TX as levels of columns that are not stages", async () => {
  const columns = { karyotype: "X XX XY X XX XY X XX", state: "CA TX CA TN CA TX CA TX" };
  const { covariates, warnings } = await read(columns, "karyotype, state");
  expect(covariates.rowIds).toEqual(["karyotype=XX", "karyotype=XY", "state=TN", "state=TX"]);
  expect(warnings).not.toContain("is missing for");
});

it.each([">89", "90+", ">=90", "≥90"])("reads the top-coded age %s as 90", async (code) => {
  const age = `50 ${code} 60 70 ${code} 80 89 55`;
  const expected = [50, 90, 60, 70, 90, 80, 89, 55];
  const { covariates, warnings } = await read({ age }, "age");
  expect([...covariates.values]).toEqual(expected);
  expect(warnings.match(/is read as 90 for 2 samples/g)).toHaveLength(1);
  expect([...(await read({ age }, "")).clinical.facts.age]).toEqual(expected);
});

it.each(["0 0 0 0 0 1+ 2+ 3+", "1 2 >3 4 5 6 7 8"])("finds no top code in %s", async (score) => {
  await expect(read({ score }, "score")).rejects.toThrow(/is not a number/);
});

it("reads non-breaking spaces and decomposed accents as the same label", async () => {
  const labels = ["Stage I", "Stage\u00a0I", "Stage\u00a0X", "élevé", "élevé".normalize("NFD")];
  const stage = "a b c d e a a a";
  const table = createSampleTable({ t: "1 2 3 4 5 6 7 8", e: "1 0 1 0 1 0 1 0", stage }).replace(
    /\t([a-e])$/gm,
    (_, letter) => `\t${labels["abcde".indexOf(letter)]}`,
  );
  const sections = "factors: { studies: a, anchors: A }\nsurvival: { covariates: stage }";
  const yaml = createStudyYaml("outcome: { time: t, unit: years, event: e }", sections);
  const { covariates } = await prepareTestAnalysis(yaml, { "s.tsv": table });
  expect(covariates.rowIds).toEqual(["stage=élevé"]);
  expect([...covariates.values]).toEqual([0, 0, 2 / 7, 1, 1, 0, 0, 0]);
});
