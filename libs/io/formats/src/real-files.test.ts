import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { hasSharedDirectory, resolveSharedPath } from "../../../../tools/test/shared";
import {
  readCdf,
  readCel,
  readExpressionFile,
  readFeatureTable,
  readMatrix,
  readSampleTable,
} from ".";
import { captureProblems } from "./test/files";

const openFile = (name) => ({ name, bytes: readFileSync(resolveSharedPath("data/formats", name)) });
const readExpression = async (name, part) =>
  (await readExpressionFile({ ...openFile(name), part }))[0];
const getDimensions = ({ matrix }) => [matrix.rowIds.length, matrix.columnIds.length];

describe.skipIf(!hasSharedDirectory)("real files", () => {
  it.each([
    ["geo/GSE42872_series_matrix.txt.gz", 33297, 6, "cell line"],
    ["geo/GSE14520-GPL571_series_matrix.txt.gz", 22268, 43, "Disease state"],
    ["geo/GDS507.soft.gz", 22645, 17, "disease state"],
    ["broad/test_p100.gct", 96, 96, "pert_iname"],
    ["h5ad/10x_pbmc68k_reduced.h5ad", 765, 700, "bulk_labels"],
    ["cbioportal/study_es_0/data_expression_median.txt", 6, 526, undefined],
    ["counts/featureCounts.txt", 1378, 6, undefined],
    ["counts/yeast_RNASeq_excerpt_withNH_counts.tsv", 7124, 1, undefined],
  ])("%s has %i × %i values", async (name, rows, columns, sampleColumn) => {
    const table = await readExpression(name);
    expect(getDimensions(table)).toEqual([rows, columns]);
    expect(table.samples?.header.find((name) => name === sampleColumn)).toBe(sampleColumn);
  });

  it("reads the same values from a family file, its sample file and its DataSet", async () => {
    const [a, b] = await readExpressionFile(openFile("geo/GSE781_family.soft.gz"));
    expect([a, b].map(getDimensions)).toEqual([
      [22283, 17],
      [22645, 17],
    ]);
    const single = await readExpression("geo/GSM11805.txt.gz");
    expect(single.matrix.values.every((value, row) => value === a.matrix.values[17 * row])).toBe(
      true,
    );
    const { matrix } = await readExpression("geo/GDS507.soft.gz");
    const getValue = ({ rowIds, columnIds, values }) =>
      values[17 * rowIds.indexOf("225000_at") + columnIds.indexOf("GSM12448")];
    expect(getValue(matrix)).toBeCloseTo(getValue(b.matrix), 1);
    expect(a.symbols[a.matrix.rowIds.indexOf("1007_s_at")]).toBe("DDR1");
  });

  it("has the same values in GCT as in RES", async () => {
    const [gct, res] = await Promise.all(
      ["gct", "res"].map((extension) => readExpression(`broad/all_aml_train.${extension}`)),
    );
    expect(getDimensions(gct)).toEqual([7129, 38]);
    expect(res.matrix.rowIds.concat(res.matrix.columnIds).join()).toBe(
      gct.matrix.rowIds.concat(gct.matrix.columnIds).join(),
    );
    expect(gct.matrix.values.every((value, cell) => value === res.matrix.values[cell])).toBe(true);
  });

  it.each([
    ["broad/all_aml_train.cls", 38, "class"],
    ["broad/Leukemia.cls", 48, "class"],
    ["geo/GSE171110_series_matrix.txt.gz", 54, "status"],
    ["cbioportal/metabric/data_clinical_patient.txt", 2509, "OS_MONTHS"],
    ["cbioportal/study_es_0/data_clinical_patient.txt", 841, "OS_STATUS"],
    ["cbioportal/study_es_0/data_clinical_sample.txt", 845, "SAMPLE_ID"],
  ])("%s describes %i samples", async (name, count, column) => {
    const { rows, header } = await readSampleTable(openFile(name));
    expect(rows).toHaveLength(count);
    expect(header).toContain(column);
  });

  it("reads a platform's annotation", async () => {
    const { rows } = await readFeatureTable(openFile("geo/GPL97.annot.gz"));
    expect([rows.length, rows[0]]).toEqual([22645, ["200000_s_at", "PRPF8"]]);
  });

  it.each([
    ["geo/GSE171110_series_matrix.txt.gz", /supplementary files.*raw_counts/],
    ["excel/415530a-s8.xls", /\.xls workbook/],
  ])("rejects %s with a specific message", async (name, message) => {
    expect((await captureProblems(readExpression(name)))[0].message).toMatch(message);
  });

  it.each(["v3", "v4_derived", "calvin"])(
    "reads %s CEL files as affxparser does",
    async (directory) => {
      const { values } = (await readMatrix(openFile("affy/Test3_intensities_derived.tsv"))).matrix;
      for (const j of [0, 1]) {
        const { intensities } = await readCel(
          openFile(`affy/${directory}/Test3-${j + 1}-121502.CEL`),
        );
        expect(intensities).toHaveLength(values.length / 2);
        expect(
          intensities.every((value, cell) => Math.abs(value - values[2 * cell + j]) < 0.01),
        ).toBe(true);
      }
    },
  );

  it("finds the same probe sets in both forms of a CDF file", async () => {
    const [text, binary] = await Promise.all(
      ["ascii", "xda"].map((form) => readCdf(openFile(`affy/Test3.${form}.CDF`))),
    );
    expect(text.probeSets.length).toBeGreaterThan(300);
    expect(binary.probeSets).toEqual(text.probeSets);
  });
});
