import { createRange } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { draftStudies } from "./draft";
import { formatDraft } from "./draft-text";
import {
  createExpressionText,
  SAMPLE_IDS,
  createNamedFile,
  prepareTestAnalysis,
  createSampleTable,
  formatTsv,
} from "../test/prepare";

async function draft(files) {
  const inputs = Object.entries(files).map(([name, text]) => createNamedFile(name, text));
  return formatDraft(await draftStudies(inputs), (name) => name);
}

it("drafts a valid analysis from cBioPortal files", async () => {
  const patients = SAMPLE_IDS.map((id) => `P${id}`);
  const files = {
    "brca/data_clinical_patient.txt": createSampleTable(
      {
        OS_MONTHS: "10 20 30 40 50 60 70 80",
        DFS_STATUS: "0 0 0 1 0 0 0 1",
        OS_STATUS: "1:DECEASED 0:LIVING ".repeat(4),
      },
      patients,
    ).replace("id", "PATIENT_ID"),
    "brca/data_clinical_sample.txt": createSampleTable(
      { SAMPLE_ID: SAMPLE_IDS.join(" ") },
      patients,
    ).replace("id", "PATIENT_ID"),
    "brca/data_mrna.txt": createExpressionText(),
  };
  const yaml = await draft(files);
  expect(yaml).toMatch(/^ {2}brca:\n {4}expression: brca\/data_mrna.txt/m);
  expect((await prepareTestAnalysis(yaml, files)).summary.outcome).toEqual({ known: 8, events: 4 });
});

it("groups per-sample count files into one study, and suggests a term", async () => {
  const counts = (j) =>
    formatTsv(...createRange(30).map((g) => [`G${g}`, 100 + g * j]), ["__no_feature", 5]);
  const files = {
    ...Object.fromEntries(SAMPLE_IDS.map((id, j) => [`drug/${id}.txt`, counts(j)])),
    "design.csv": createSampleTable({ arm: "0 0 0 0 1 1 1 1" }),
  };
  const yaml = await draft(files);
  expect(yaml).toMatch(/normalize: \[ ?tmm, log-cpm ?\] # CHECK/);
  const filled = yaml.replace(/^# (signatures:| {2})/gm, "$1");
  expect([...(await prepareTestAnalysis(filled, files)).design.matrix.values]).toEqual([
    0, 0, 0, 0, 1, 1, 1, 1,
  ]);
});

it("suggests pooling two cohorts", async () => {
  const cohort = (name) => {
    const ids = SAMPLE_IDS.map((id) => `${name}${id}`);
    return {
      [`${name}.tsv`]: createExpressionText().replace(SAMPLE_IDS.join("\t"), ids.join("\t")),
      [`${name}-patients.tsv`]: createSampleTable(
        { years: "1 2 3 4 5 6 7 8", event: "0 1 ".repeat(4) },
        ids,
      ),
    };
  };
  expect(await draft(cohort("a"))).not.toContain("metaSignature");
  expect(await draft({ ...cohort("a"), ...cohort("b") })).toContain(
    "# metaSignature:\n#   studies: [ a, b ]",
  );
});

it("marks unknown settings with FILL IN, and escapes names", async () => {
  const files = {
    "a: #b.tsv": createExpressionText(["1_at", "2_at"]),
    "s.tsv": createSampleTable({
      time: "1 2 3 4 5 6 7 8",
      status: "dead alive ".repeat(4),
      '"x\nseed: 5"': "a b ".repeat(4),
    }),
    "notes.txt": "Some notes\n",
  };
  const yaml = await draft(files);
  for (const mark of [
    "FILL IN: features",
    "FILL IN: unit",
    "FILL IN: eventValue: which of [ dead, alive ]",
    "CHECK: notes.txt fits no study",
  ]) {
    expect(yaml).toContain(mark);
  }
  await expect(prepareTestAnalysis(yaml, files)).rejects.toThrow(
    /^[^\n]*outcome.unit` is missing[^\n]*$/,
  );
});

it("leaves the coding of a censoring indicator to be filled in", async () => {
  const yaml = await draft({
    "x.tsv": createExpressionText(),
    "s.tsv": createSampleTable({ months: "1 2 3 4 5 6 7 8", censorship: "0 1 ".repeat(4) }),
  });
  expect(yaml).toMatch(/event: censorship\n +# FILL IN: eventValue: which of/);
});
