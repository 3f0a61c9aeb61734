import { readSampleTable } from "@metafactor/formats";
import { expect, it, vi } from "vitest";
import { draftStudies } from "../drafting/draft";
import { formatDraft } from "../drafting/draft-text";
import { readExpression } from "../expression/expression";
import { joinSampleTables } from "./join-samples";

const file = (name, text) => ({ name, bytes: Buffer.from(text) });
const series = (rows) =>
  file(
    "series.txt",
    "!Series_title\tA study\n!Sample_title\tT1\tT2\n!Sample_geo_accession\tGSM1\tGSM2\n" +
      `!series_matrix_table_begin\nID_REF\tGSM1\tGSM2\n${rows}!series_matrix_table_end\n`,
  );

it("joins a table by GEO's titles, whatever its first column is called", async () => {
  const notes = { addInfo: vi.fn(), addWarning: vi.fn() };
  const expression = await readExpression(series("1_at\t1.5\t2\n"), {}, notes);
  const table = await readSampleTable(file("samples.tsv", "tumour\ter\nT2\tpos\nT1\tneg\n"));
  expect(joinSampleTables([table], expression, notes)[0].rows).toEqual([1, 0]);
});

it("keeps in a draft the series that only describes the samples", async () => {
  const counts = file("counts.tsv", "gene\tT1\tT2\nTP53\t0\t90\nESR1\t40\t7\n");
  const draft = await draftStudies([series(""), counts]);
  const text = formatDraft(draft, (name) => name, new Map([["series.txt", "GSE1"]]));
  expect(text).toMatch(/geo: GSE1\n +expression: counts.tsv/);
});
