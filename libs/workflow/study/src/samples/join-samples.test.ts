import { expect, it } from "vitest";
import {
  createExpressionText,
  SAMPLE_IDS,
  prepareTestAnalysis,
  createSampleTable,
  createStudyYaml,
  formatTsv,
} from "../test/prepare";

const outcome = "outcome: { time: t, unit: years, event: e }";
const columns = { t: "1 2 3 4 5 6 7 8", e: "1 1 1 1 0 0 0 0" };

it("joins by id, and lists the unmatched ids of both files", async () => {
  const ids = ["s8", "S7", "s6", "s5", "s4", "s3", "s2", "other"];
  const { outcomes, warnings, expression } = await prepareTestAnalysis(createStudyYaml(outcome), {
    "s.tsv": createSampleTable(columns, ids),
  });
  expect(outcomes.years.join(" ")).toBe("7 6 5 4 3 2 1");
  expect(expression.columnIds).toEqual(SAMPLE_IDS);
  expect(warnings).toMatch(/"s7 = S7"[^]*lacks 1 sample: "s1"[^]*"other"/);
});

it("joins a table of patients through a table of samples, selects, and reports shared patients", async () => {
  const files = {
    "s.tsv": formatTsv(
      ["PATIENT_ID", "SAMPLE_ID"],
      ...SAMPLE_IDS.map((id, i) => [`p${i >> 1}`, id]),
    ),
    "p.tsv":
      "#Patient\tTime\nPATIENT_ID\tt\te\ter\np3\t4\t1\tpos\np0\t1\t1\tpos\np1\t2\t0\tneg\np2\t3\t0\tNA\n",
  };
  const yaml = createStudyYaml(`${outcome}\n    select: { er: pos }`).replace(
    "s.tsv",
    "[p.tsv, s.tsv]",
  );
  const { outcomes, warnings, expression } = await prepareTestAnalysis(yaml, files);
  expect(expression.columnIds).toEqual(["s1", "s2", "s7", "s8"]);
  expect(outcomes.years.join(" ")).toBe("1 4");
  expect(warnings).toMatch(/several samples.*"s2 beside s1", "s8 beside s7"/);
});

it("reads samples in rows only with `transposed`", async () => {
  const files = {
    "x.tsv": createExpressionText(SAMPLE_IDS, ["A", "B", "C"]),
    "s.tsv": createSampleTable(columns),
  };
  await expect(prepareTestAnalysis(createStudyYaml(), files)).rejects.toThrow(
    /x.tsv: .*rows, not its columns.*transposed/,
  );
  expect(
    (await prepareTestAnalysis(createStudyYaml("transposed: true"), files)).expression,
  ).toMatchObject({
    rowIds: ["A", "B", "C"],
    columnIds: SAMPLE_IDS,
  });
});

it.each([
  [
    { "s.tsv": createSampleTable(columns, ["s1", "s2", "s1"]) },
    /s.tsv, line 4, column 1: .*also on line 2/,
  ],
  [
    { "x.tsv": createExpressionText(["A"], ["s1", "s1"]) },
    /x.tsv, line 1, column 3: .*also in column 2/,
  ],
  [{ "s.tsv": createSampleTable(columns, ["u", "v"]) }, /None of these ids \("u", "v"\).*"s1"/],
])("rejects ids that cannot be joined (%#)", async (files, message) => {
  await expect(
    prepareTestAnalysis(createStudyYaml(), { "s.tsv": createSampleTable(columns), ...files }),
  ).rejects.toThrow(message);
});
