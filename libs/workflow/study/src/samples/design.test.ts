import { getRows } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { prepareTestAnalysis, createSampleTable, createStudyYaml } from "../test/prepare";

const columns = {
  dose: "0 0 1.0 1 10 10 0 10",
  type: "wt mut wt mut wt mut wt wt",
  batch: "1 2 3 1 2 3 3 1",
};
const read = (signature, keys = "", changes = {}) =>
  prepareTestAnalysis(createStudyYaml(keys, `signatures:\n  a:\n    ${signature}`), {
    "s.tsv": createSampleTable({ ...columns, ...changes }),
  });

it("builds terms, then adjustments, and labels the groups", async () => {
  const terms =
    "terms: { on: { dose: [1, 10] }, both: { dose: [1, 10], type: mut }, by: { value: dose } }";
  const { design, summary } = await read(
    `${terms}\n    adjustFor: [batch]\n    baseline: { dose: 0 }`,
    "categorical: [batch]",
  );
  expect(design.matrix.rowIds).toEqual(["on", "both", "by", "batch=2", "batch=3"]);
  expect(getRows(design.matrix).map((row) => row.join(" "))).toEqual([
    "0 0 1 1 1 1 0 1",
    "0 0 0 1 0 1 0 0",
    "0 0 1 1 10 10 0 10",
    "0 1 0 0 1 0 0 0",
    "0 0 1 0 0 1 1 0",
  ]);
  expect(design.terms).toEqual(["on", "both", "by"]);
  expect(design.groups.slice(1, 4)).toEqual(["control group", "on + by 1", "on + both + by 1"]);
  expect(summary.description.join("\n")).toMatch(/s4 +1 +1 +1 +0 +0/);
});

it("treats batch numbers and codes as categorical, and warns about other integers", async () => {
  const adjusted = (name, values = columns.batch) =>
    read(`terms: { on: { dose: 10 } }\n    adjustFor: ${name}`, "", { [name]: values });
  const gapped = columns.batch.replaceAll("3", "7");
  for (const name of ["batch", "Plate_ID", "seq.batch"]) {
    const { design } = await adjusted(name, gapped);
    expect(design.matrix.rowIds).toEqual(["on", `${name}=2`, `${name}=7`]);
  }
  expect((await adjusted("x")).design.matrix.rowIds).toEqual(["on", "x=2", "x=3"]);
  const { design, warnings } = await adjusted("passage", gapped);
  expect(design.matrix.rowIds).toEqual(["on", "passage"]);
  expect(warnings).toMatch(/categorical/);
});

it.each([
  ["terms: { t: { dose: 5 } }", {}, /a.yaml, line 8: The term "t" .*matches no sample/],
  ["terms: { t: { dose: 0, batch: 1, type: mut } }", {}, /line 8: The term "t" matches no sample/],
  ["terms: { t: { dos: 1 } }", {}, /line 8: There is no column "dos".*Did you mean "dose"/],
  [
    "terms: { a: { dose: 0 }, m: { type: mut }, b: { dose: [1, 10] } }",
    {},
    /"b" is collinear with "a"\./,
  ],
  ["terms: { t: { dose: 1 } }\n    baseline: { dose: 0 }", {}, /line 9: .*"s5", "s6", "s8"/],
  [
    "terms: { t: { dose: 1 } }",
    { dose: "NA 0 1 1 1 0 0 0" },
    /s.tsv, line 2, column dose: .*missing/,
  ],
  [
    "terms: { t: { type: mut } }",
    { type: "wt Mut mut mut wt wt wt wt" },
    /line 3, column type: .*another spelling/,
  ],
  [
    "terms: { t: { dose: 1 } }",
    { dose: "0 0 0 0 1 1 1,000 1,000" },
    /line 8, column dose: .*thousands/,
  ],
])("rejects %j", async (signature, changes, message) => {
  await expect(read(signature, "", changes)).rejects.toThrow(message);
});
