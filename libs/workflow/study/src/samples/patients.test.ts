import { createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { expect, it } from "vitest";
import { prepareSurvivalTable } from "../steps/survival-table";
import {
  createExpressionText,
  createNamedFile,
  prepareTestAnalysis,
  createSampleTable,
  createStudyYaml,
  formatTsv,
} from "../test/prepare";

const outcome = "outcome: { time: t, unit: years, event: e }";
const columns = { t: "1 2 3 4 5 6 7 8", e: "1 1 1 1 0 0 0 0" };
const withColumns = (extraColumns, keys = outcome) =>
  prepareTestAnalysis(createStudyYaml(keys), {
    "s.tsv": createSampleTable({ ...columns, ...extraColumns }),
  });

it.each(["patient", "PATIENT_ID", "patient id:ch1", "Subject", "case_id", "donorID"])(
  "gives the outcome to one sample of each %s, and keeps the others' expression",
  async (heading) => {
    const result = await withColumns({ [heading]: "a b A c a. unknown unknown d" });
    expect(result.outcomes.samples).toEqual(["s1", "s2", "s4", "s6", "s7", "s8"]);
    expect(result.summary).toMatchObject({ samples: 8, outcome: { known: 6, events: 3 } });
    expect(result.warnings).toMatch(/"s3 beside s1", "s5 beside s1"/);
  },
);

it("takes the first sample whose outcome is known, with times or without", async () => {
  const extraColumns = { patient: "a a a b c d e f", e: "NA 1 1 1 0 0 0 0" };
  for (const keys of [outcome, "outcome: { event: e }"]) {
    const { outcomes } = await withColumns(extraColumns, keys);
    expect(outcomes.samples).toEqual(["s2", "s4", "s5", "s6", "s7", "s8"]);
  }
});

it("does not treat a yes/no column as patient ids", async () => {
  const { outcomes } = await withColumns({ patient: "y y y y n n y y" });
  expect(outcomes.samples).toHaveLength(8);
});

/** Files for 60 distinct patients, every third with the event, and the extra column `heading`. */
function createPatientFiles(heading, getCell) {
  const ids = createRange(60).map((index) => `s${index}`);
  const formatCells = (getValue) => createRange(60).map(getValue).join(" ");
  const values = {
    t: formatCells((index) => 1 + index / 10),
    e: formatCells((index) => Number(index % 3 === 0)),
  };
  const table = createSampleTable({ ...values, [heading]: formatCells(getCell) }, ids);
  return { "x.tsv": createExpressionText(undefined, ids), "s.tsv": table };
}

it.each([
  [
    "yes, no and a missing value",
    "patient",
    (index) => (index === 5 ? "NA" : ["yes", "no"][index % 2]),
  ],
  ["donor types", "donor", (index) => ["sibling", "unrelated", "haplo", "cord"][index % 4]],
  [
    "a placeholder id",
    "patient_id",
    (index) => (index < 20 ? ["0", "none"][index % 2] : `p${index}`),
  ],
])("links no samples by %s", async (_, heading, getCell) => {
  const { outcomes } = await prepareTestAnalysis(
    createStudyYaml(outcome),
    createPatientFiles(heading, getCell),
  );
  expect(outcomes.samples).toHaveLength(60);
});

it("rejects patient numbers that restart in each centre", async () => {
  const files = createPatientFiles("patient_no", (index) => 1 + (index % 20));
  await expect(prepareTestAnalysis(createStudyYaml(outcome), files)).rejects.toThrow(
    /20 patients would have samples both with and without the event, such as "s0", "s20"/,
  );
});

it("keeps the donor type among the candidates of a single survival search", async () => {
  const table = createPatientFiles("donor", (index) => ["sibling", "unrelated"][index % 2])[
    "s.tsv"
  ];
  const settings = { time: "t", unit: "years", event: "e" };
  const { candidates } = await prepareSurvivalTable(createNamedFile("t.tsv", table), settings);
  expect(candidates.rowIds).toEqual([expect.stringContaining("donor")]);
});

it("identifies TCGA patients, primary tumours and normal tissue by their barcodes", async () => {
  const ids = ["1-06A", "1-11A", "1-01A", "2-01A", "2-01B", "3-11A", "4-01A", "5-06A"].map(
    (end) => `TCGA.A1.A00${end.replace("-", ".")}`,
  );
  const files = {
    "x.tsv": createExpressionText(undefined, ids),
    "s.tsv": createSampleTable(columns, ids),
  };
  const { outcomes, normals } = await prepareTestAnalysis(createStudyYaml(outcome), files);
  expect(outcomes.samples).toEqual([2, 3, 6, 7].map((index) => ids[index]));
  expect(normals).toEqual([ids[1], ids[5]]);
});

/**
 * Prepares two cohorts of 30 distinct patients. `edit` modifies the profiles, and `getId` returns
 * sample ids.
 */
function prepareCohorts(edit, getId = (name, index) => `${name}${index}`) {
  const random = new RandomGenerator("patients");
  const profiles = [0, 1].map(() =>
    createRange(30).map(() => createRange(200).map(() => random.drawNormal())),
  );
  edit(profiles, random);
  const files = Object.fromEntries(
    ["a", "b"].flatMap((name, index) => {
      const ids = createRange(30).map((sample) => getId(name, sample));
      const rows = createRange(200).map((gene) => [
        `G${gene}`,
        ...profiles[index].map((profile) => profile[gene]),
      ]);
      const facts = ids.map((id, sample) => [id, 4 + sample + index / 2, sample % 2]);
      return [
        [`${name}.tsv`, formatTsv(["id", ...ids], ...rows)],
        [`${name}.csv`, formatTsv(["sample", "t", "e"], ...facts)],
      ];
    }),
  );
  const formatStudy = (name) =>
    `  ${name}: { expression: ${name}.tsv, samples: ${name}.csv, ${outcome} }\n`;
  return prepareTestAnalysis(
    `studies:\n${formatStudy("a")}${formatStudy("b")}metaSignature: { studies: [a, b] }`,
    files,
  );
}

it("counts replicate arrays once, without a patient id column", async () => {
  const { studies, repeats } = await prepareCohorts(([values], random) => {
    for (const copy of [7, 9])
      values[copy] = values[3].map((value) => value + 0.3 * random.drawNormal());
  });
  expect(repeats).toEqual([["a3", "a7", "a9"]]);
  expect(studies.map(({ summary }) => summary.outcome.known)).toEqual([28, 30]);
});

it("identifies one TCGA patient in two studies by the barcode alone", async () => {
  const barcode = (name, index) =>
    `TCGA-${index === 5 ? "XX" : name + name}-${1000 + index}-0${name === "a" ? 1 : 6}`;
  const { studies } = await prepareCohorts(() => undefined, barcode);
  expect(studies.map(({ summary }) => summary.samples)).toEqual([30, 29]);
});

it("counts a patient once in a single survival search, and excludes the ids from the candidates", async () => {
  const table = createSampleTable({ ...columns, subject: "1 1 2 3 4 5 6 7", x: "1 5 2 7 3 9 4 4" });
  const result = await prepareSurvivalTable(createNamedFile("t.tsv", table), {
    time: "t",
    unit: "years",
    event: "e",
  });
  expect(result.candidates).toMatchObject({ rowIds: ["x"], columnIds: result.samples });
  expect(result.samples).toHaveLength(7);
});
