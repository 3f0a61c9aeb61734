import { RandomGenerator } from "@metafactor/mcmc";
import { createRange, getRow } from "@metafactor/matrix";
import { describe, expect, it } from "vitest";
import { createCdfFiles, createCelFiles } from "../../../../io/formats/src/test/affymetrix";
import {
  createPlatformTable,
  createSeriesMatrix,
  createXlsxFile,
} from "../../../../io/formats/src/test/samples";
import { prepareNormalization } from "../steps/single-steps";
import {
  createExpressionText,
  SAMPLE_IDS,
  createNamedFile,
  prepareTestAnalysis,
  createExpressionRow,
  createSampleTable,
  createStudyYaml,
  formatTsv,
} from "../test/prepare";

const createYaml = (keys, sections = "") => `studies:\n  a: { ${keys} }\n${sections}`;
const createSeries = (platform, ids, titles, genes) =>
  createSeriesMatrix({
    platform,
    ids,
    rows: genes.map((gene) => createExpressionRow(gene, gene.charCodeAt(0), ids)),
    about: [
      ["title", ...titles],
      ["characteristics_ch1", ...ids.map((_, j) => `dose: ${j % 2}`)],
    ],
  });

describe("several expression files", () => {
  it("are concatenated by column if they have the same features in any order", async () => {
    const files = {
      "1.tsv": formatTsv(["id", "a"], ["A", 1.5], ["B", 2], ["C", 9]),
      "2.tsv": formatTsv(["id", "b", "c"], ["B", 3, 4], ["A", 5, 6]),
    };
    const { expression, warnings } = await prepareTestAnalysis(
      createYaml("expression: [1.tsv, 2.tsv]"),
      files,
    );
    expect([expression.columnIds, [...expression.values]]).toEqual([
      ["a", "b", "c"],
      [1.5, 5, 6, 2, 3, 4],
    ]);
    expect(warnings).toMatch(/Only the 2 features/);
  });

  it("are concatenated by row if they have the same samples, and are normalised per chip", async () => {
    const files = {
      "1.tsv": formatTsv(["id", "a", "b"], ["A", 1, 4], ["B", 3, 2]),
      "2.tsv": formatTsv(["id", "b", "x", "a"], ["C", 10, 0, 22], ["D", 20, 0, 12]),
    };
    const { expression, warnings } = await prepareTestAnalysis(
      createYaml("expression: [1.tsv, 2.tsv], normalize: quantile"),
      files,
    );
    expect([...expression.values]).toEqual([1.5, 3.5, 3.5, 1.5, 21, 11, 11, 21]);
    expect(warnings).toMatch(/not every chip has them: "x"/);
  });

  const chips = {
    a: createSeries(
      "GPL96",
      ["GSM1", "GSM2", "GSM3"],
      ["T1 U133A", "T2 U133A", "T3 U133A"],
      ["A", "B"],
    ),
    b: createSeries(
      "GPL97",
      ["GSM4", "GSM5", "GSM6"],
      ["T3 U133B", "T1 U133B", "T2 U133B"],
      ["C", "D"],
    ),
    other: createSeries("GPL570", ["GSM7", "GSM8"], ["P1", "P2"], ["A", "B"]),
  };

  it("pair GEO's arrays by title", async () => {
    const { expression } = await prepareTestAnalysis(createYaml("expression: [a, b]"), chips);
    const [, ...written] = createExpressionRow("C", 67, createRange(3)).map(Number);
    expect([...getRow(expression, 2)]).toEqual([written[1], written[2], written[0]]);
  });

  it("never pool two platforms", async () => {
    await expect(prepareTestAnalysis(createYaml("expression: [a, other]"), chips)).rejects.toThrow(
      /^other: .*`platform: GPL96`/,
    );
    const { expression } = await prepareTestAnalysis(
      createYaml("expression: [a, other], platform: GPL570"),
      chips,
    );
    expect(expression.columnIds).toEqual(["GSM7", "GSM8"]);
  });

  it.each([
    [createExpressionText(), /^y.tsv: The sample "s1" is also in an earlier file/],
    [
      createExpressionText(["X", "Y"], ["p", "q"]),
      /^y.tsv: .*neither its features nor its samples/,
    ],
    [
      formatTsv(["id", "t"], ["A", 45000], ["B", 1], ["C", 1]),
      /^y.tsv, line 2, column t: The value 45000/,
    ],
  ])("name the invalid file (%#)", async (text, message) => {
    await expect(
      prepareTestAnalysis(createYaml("expression: [x.tsv, y.tsv]"), { "y.tsv": text }),
    ).rejects.toThrow(message);
  });
});

describe("createSampleTable", () => {
  const design = (term) => `signatures:\n  a: { terms: { on: { ${term} } } }`;
  const files = {
    x: createSeries(
      "GPL1",
      SAMPLE_IDS,
      SAMPLE_IDS.map((id) => `title ${id}`),
      ["1", "2", "3"],
    ),
    gpl: createPlatformTable("GPL1", [
      ["1", "ESR1"],
      ["2", "PGR"],
    ]),
  };

  it("are read from the GEO series, with symbols from its platform", async () => {
    const prepared = await prepareTestAnalysis(
      createYaml("expression: x, features: gpl", design("dose: 1")),
      files,
    );
    expect(prepared.expression.rowIds).toEqual(["ESR1", "PGR"]);
    expect([...prepared.design.matrix.values]).toEqual([0, 1, 0, 1, 0, 1, 0, 1]);
  });

  it("are joined by title to a table that overrides the embedded one", async () => {
    const table = formatTsv(
      ["title", "dose"],
      ...SAMPLE_IDS.slice(0, 6).map((id, j) => [`title ${id}`, j < 3 ? 1 : 0]),
    );
    const prepared = await prepareTestAnalysis(
      createYaml("expression: x, samples: table", design("dose: 1")),
      {
        ...files,
        table,
      },
    );
    expect([...prepared.design.matrix.values]).toEqual([1, 1, 1, 0, 0, 0]);
  });

  it("are matched to the classes of a CLS file by position", async () => {
    const yaml = createYaml("expression: x.tsv, samples: c", design("class: B"));
    const prepared = await prepareTestAnalysis(yaml, { c: "8 2 1\n# A B\n0 0 1 1 1 0 0 1\n" });
    expect([...prepared.design.matrix.values]).toEqual([0, 0, 1, 1, 1, 0, 0, 1]);
    await expect(prepareTestAnalysis(yaml, { c: "2 2 1\n# A B\n0 1\n" })).rejects.toThrow(
      /2 labels for 8 samples/,
    );
  });

  it("may be another sheet of the same workbook", async () => {
    const book = createXlsxFile({
      Values: [["id", ...SAMPLE_IDS], createExpressionRow("A", 1), createExpressionRow("B", 2)],
      Design: [["id", "dose"], ...SAMPLE_IDS.map((id, j) => [id, j >> 2])],
    });
    const yaml = createYaml("expression: b.xlsx#Values, samples: b.xlsx#Design", design("dose: 1"));
    const prepared = await prepareTestAnalysis(yaml, {
      "b.xlsx#Values": book,
      "b.xlsx#Design": book,
    });
    expect([...prepared.design.matrix.values]).toEqual([0, 0, 0, 0, 1, 1, 1, 1]);
  });

  it("require a sample table if their columns are used", async () => {
    await expect(
      prepareTestAnalysis(createYaml("expression: x.tsv, select: { er: 1 }"), {}),
    ).rejects.toThrow(/^a.yaml, line 2: .*no sample table/);
  });
});

describe("counts", () => {
  const depths = [1, 2, 1, 3, 1, 2, 4, 1];
  const counts = (id, level) => [id, ...depths.map((depth, j) => depth * level(j))];
  const files = {
    "x.tsv": formatTsv(
      ["id", ...SAMPLE_IDS],
      ...createRange(40).map((g) => counts(`G${g}`, (j) => 500 + 20 * g + ((g * j) % 7))),
      counts("RARE", (j) => j % 2),
      counts("TWO", (j) => (j > 5 ? 90 : 0)),
      counts("INDUCED", (j) => (j < 4 ? 90 : 0)),
    ),
    "s.tsv": createSampleTable({ dose: "1 1 1 1 0 0 0 0" }),
  };
  const design = "signatures:\n  a: { terms: { on: { dose: 1 } } }";

  it("require a count normalisation", async () => {
    await expect(prepareTestAnalysis(createStudyYaml(), files)).rejects.toThrow(
      /`normalize: \[tmm, log-cpm\]`/,
    );
    expect((await prepareTestAnalysis(createStudyYaml("normalize: log2"), files)).warnings).toMatch(
      /sequencing depth/,
    );
  });

  it("are corrected for sequencing depth, and filtered by count", async () => {
    const { expression, dropped, summary } = await prepareTestAnalysis(
      createStudyYaml("normalize: [tmm, log-cpm]", design),
      files,
    );
    expect(dropped).toEqual(["RARE", "TWO"].map((feature) => ({ feature, reason: "low counts" })));
    expect(expression.rowIds).toContain("INDUCED");
    const steady = getRow(expression, 0);
    expect(Math.max(...steady) - Math.min(...steady)).toBeLessThan(0.02);
    expect(summary.normalization.join()).toMatch(/10 reads in 4 samples.*TMM factors/);
  });

  it("keep every gene if `minCount` is 0", async () => {
    const { dropped } = await prepareTestAnalysis(
      createStudyYaml("normalize: [tmm, log-cpm]\n    filter: { minCount: 0 }", design),
      files,
    );
    expect(dropped).toEqual([]);
  });

  it.each([
    [[50, "NA"], /line 2, column b: A count is missing/],
    [[50, -1], /cannot be a count/],
    [[5.5, 7], /logarithms and not counts/],
    [[50, 0], /no reads for "b"/],
  ])("reject %j", async (values, message) => {
    const file = createNamedFile("x", formatTsv(["id", "a", "b"], ["A", ...values]));
    await expect(prepareNormalization(file, { normalize: ["log-cpm"] })).rejects.toThrow(message);
  });
});

describe("arrays", () => {
  const random = new RandomGenerator("arrays");
  const normalized = async (text, ...normalize) =>
    (await prepareNormalization(createNamedFile("x", text), { normalize })).expression;
  const small = formatTsv(["id", "a", "b", "c"], ["A", 1, 2, 3], ["B", 3, 8, 5]);

  it("are centred, scaled and floored", async () => {
    expect([...(await normalized(small, "median-center", "scale")).values.slice(0, 3)]).toEqual([
      -1, 0, 1,
    ]);
    expect([...(await normalized(small, "median-center-samples")).values]).toEqual([
      -1, -3, -1, 1, 3, 1,
    ]);
    expect([
      ...(await normalized(formatTsv(["id", "a", "b"], ["A", -214, 64]), "floor", "log2")).values,
    ]).toEqual([0, 6]);
  });

  it("are detected as intensities despite negative background-subtracted values", async () => {
    const x = formatTsv(["id", "a", "b", "c"], ["A", -28000, 300, 900], ["B", 45000, 250, 2000]);
    await expect(prepareTestAnalysis(createYaml("expression: x"), { x })).rejects.toThrow(
      /too large for a log scale/,
    );
  });

  it("with two channels are converted to ratios without dye bias", async () => {
    const spots = createRange(200).map((g) => [
      `g${g}`,
      ...[1, g === 100 ? 8 : 2].map((bias) =>
        Math.round(bias * (500 + 40 * g) * (1 + 0.02 * random.drawNormal())),
      ),
    ]);
    const ratios = await normalized(formatTsv(["id", "t1_Cy3", "t1_Cy5"], ...spots), "loess");
    expect(ratios.columnIds).toEqual(["t1"]);
    expect([ratios.values[50], ratios.values[100]]).toEqual([
      expect.closeTo(0, 0),
      expect.closeTo(2, 0),
    ]);
    await expect(normalized(small, "loess")).rejects.toThrow(/one red and one green/);
  });

  const array = (j) =>
    createRange(40 * 20).map((cell) =>
      Math.round(
        100 +
          10 * random.drawNormal() +
          (cell < 20 && j === 0 ? 8 : 1) * (cell < 400 ? 15 * (20 - ((cell / 20) | 0)) : 0),
      ),
    );
  const forms = ["text", "binary", "calvin"];
  const files = {
    ...Object.fromEntries(
      forms.map((form, j) => [`GSM${j}_scan.CEL`, createCelFiles(array(j), 20)[form]]),
    ),
    cdf: createCdfFiles(20, 40).binary,
  };
  const cels = "expression: [GSM0_scan.CEL, GSM1_scan.CEL, GSM2_scan.CEL]";

  it("are summarised from CEL files to probe sets by RMA", async () => {
    const { expression, summary } = await prepareTestAnalysis(
      createYaml(`${cels}, cdf: cdf, normalize: rma`),
      files,
    );
    expect([expression.rowIds[0], expression.columnIds]).toEqual([
      "set0_at",
      ["GSM0", "GSM1", "GSM2"],
    ]);
    expect(summary.normalization).toEqual(["RMA of 3 Tiny arrays, from 400 perfect-match probes"]);
  });

  it.each([
    [cels, {}, /holds probes, not genes/],
    [
      `${cels}, cdf: cdf, normalize: rma`,
      { cdf: createCdfFiles(4, 4).text },
      /the CDF file is of 4 × 4/,
    ],
    [
      `${cels}, cdf: cdf, normalize: rma`,
      { "GSM1_scan.CEL": createCelFiles(array(1), 20, "Other").text },
      /^GSM1_scan.CEL: .*first file is of Tiny/,
    ],
    ["expression: x.tsv, normalize: rma", {}, /not a CEL file/],
  ])("reject %s (%#)", async (keys, changed, message) => {
    await expect(prepareTestAnalysis(createYaml(keys), { ...files, ...changed })).rejects.toThrow(
      message,
    );
  });
});

it("rejects a sample that would be almost wholly imputed", async () => {
  const rows = [..."ABCDEFGHIJ"].map((gene, index) =>
    index === 0 ? createExpressionRow(gene, 1) : createExpressionRow(gene, index + 1).with(3, "NA"),
  );
  const files = { "x.tsv": formatTsv(["id", ...SAMPLE_IDS], ...rows) };
  await expect(prepareTestAnalysis("studies: { a: { expression: x.tsv } }", files)).rejects.toThrow(
    /no values for "s3" in over 80%/,
  );
});
