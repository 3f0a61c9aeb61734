// Small fixtures in every format. Each expression fixture holds `SAMPLE_MATRIX`.
import { strToU8, zipSync } from "fflate";
import { parquetWriteBuffer } from "hyparquet-writer";

export const SAMPLE_MATRIX = {
  rowIds: ["1_at", "2_at", "3_at"],
  columnIds: ["GSM1", "GSM2"],
  values: Float64Array.of(1.5, 0, NaN, 4, 5.25, -6),
};
export const SAMPLE_SYMBOLS = ["TP53", "", "A /// B"];

const joinLines = (...rows) => rows.map((row) => `${[row].flat().join("\t")}\n`).join("");
const ROWS = [
  ["1_at", 1.5, 0],
  ["2_at", "", 4],
  ["3_at", 5.25, -6],
];
const annotated = ROWS.map(([id, ...values], row) => [id, SAMPLE_SYMBOLS[row], ...values]);

export function createSeriesMatrix({
  ids = ["GSM1", "GSM2"],
  platform = "GPL9",
  rows = ROWS,
  about = [],
} = {}) {
  const quoteRow = (key, values) => [key, ...values.map((value) => `"${value}"`)];
  return joinLines(
    quoteRow("!Series_title", ["A study"]),
    quoteRow("!Series_supplementary_file", ["GSE1_counts.txt.gz"]),
    "",
    quoteRow("!Sample_geo_accession", ids),
    ...about.map(([name, ...values]) => quoteRow(`!Sample_${name}`, values)),
    quoteRow(
      "!Sample_platform_id",
      ids.map(() => platform),
    ),
    "!series_matrix_table_begin",
    quoteRow('"ID_REF"', ids),
    ...rows,
    "!series_matrix_table_end",
  );
}

export const createPlatformTable = (id, rows, heading = "Gene Symbol") =>
  joinLines(
    `^PLATFORM = ${id}`,
    "#ID = ",
    "!platform_table_begin",
    ["ID", "Title", heading],
    ...rows.map(([id, symbol]) => [id, '5" end', symbol]),
    "!platform_table_end",
  );

const formatSample = (id, rows) =>
  joinLines(
    `^SAMPLE = ${id}`,
    "!Sample_platform_id = GPL9",
    `!Sample_characteristics_ch1 = er: ${id}`,
    "!sample_table_begin",
    ["ID_REF", "CALL", "VALUE"],
    ...rows,
    "!sample_table_end",
  );

export const TEXT_BY_FORMAT = {
  table: joinLines(["id", "gene_name", "GSM1", "GSM2"], ...annotated),
  series: createSeriesMatrix({
    about: [
      ["characteristics_ch1", "er: 1", "grade: G2"],
      ["characteristics_ch1", "status (1:dead): 0; age: 50", "ER: 0"],
    ],
  }),
  family:
    joinLines("^SERIES = GSE1", "!Series_sample_id = GSM1", "!Series_sample_id = GSM2") +
    createPlatformTable("GPL9", annotated) +
    formatSample("GSM1", [
      ["1_at", "P", 1.5],
      ["2_at", "A", ""],
      ["3_at", "P", 5.25],
    ]) +
    formatSample("GSM2", [
      ["3_at", "P", -6],
      ["1_at", "P", 0],
      ["2_at", "P", 4],
    ]),
  dataset: joinLines(
    "^DATASET = GDS1",
    "^SUBSET = GDS1_1",
    "!subset_description = normal",
    "!subset_sample_id = GSM2",
    "!subset_type = disease state",
    "^DATASET = GDS1",
    "!dataset_table_begin",
    ["ID_REF", "IDENTIFIER", "GSM1", "GSM2"],
    ...annotated,
    "!dataset_table_end",
  ),
  gct2: joinLines(
    "#1.2\t\t",
    "3\t2\t",
    ["Name", "Description", "GSM1", "GSM2"],
    ...ROWS.map(([id, ...values]) => [id, "some text", ...values]),
  ),
  gct3: joinLines(
    "#1.3",
    [3, 2, 1, 2],
    ["id", "pr_gene_symbol", "GSM1", "GSM2"],
    ["dose", "na", 0, 10],
    ["cell", "na", "MCF7", -666],
    ...annotated,
  ),
  res: joinLines(
    ["Description", "Accession", "GSM1", "", "GSM2", ""],
    ["", "scan 1", "", "scan 2"],
    3,
    ...ROWS.map(([id, a, b]) => ["text", id, a, "P", b, "A"]),
  ),
};

export const HTSEQ_TEXT = joinLines(["A", 0], ["B", 12], ["__no_feature", 900], ["__ambiguous", 3]);
export const FEATURE_COUNTS_TEXT = joinLines(
  '# Program:featureCounts v2; Command:"featureCounts" "-a"',
  ["Geneid", "Chr", "Start", "End", "Strand", "Length", "a/Aligned.bam", "b/Aligned.bam"],
  ["A", "1;1", "5;9", "7;12", "+;+", 7, 0, 3],
  ["B", "X", 1, 9, "-", 9, 12, 4],
);
export const CLS_TEXT = "3 2 1\n# ALL AML\n0 0 1\n";

/**
 * Builds a workbook from `sheets`, which maps names to rows. A `{ date }` cell is a date serial
 * number, and an `{ xml }` cell is the raw markup after the cell's address.
 */
export function createXlsxFile(sheets, firstRow = 1) {
  const formatCell = (value, address) =>
    value === ""
      ? ""
      : typeof value === "string"
        ? `<c r="${address}" t="inlineStr"><is><t>${value}</t></is></c>`
        : value.xml
          ? `<c r="${address}"${value.xml}`
          : `<c r="${address}"${value.date ? ' s="1"' : ""}><v>${value.date ?? value}</v></c>`;
  const formatRow = (cells, i) =>
    `<row r="${i + firstRow}">${cells.map((value, j) => formatCell(value, String.fromCharCode(65 + j) + (i + firstRow))).join("")}</row>`;
  const mapSheets = (format) => Object.keys(sheets).map(format).join("");
  const type = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const parts = {
    "xl/workbook.xml": `<workbook xmlns:r="${type}"><sheets>${mapSheets((name, i) => `<sheet name="${name}" sheetId="${i + 1}" r:id="s${i}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${mapSheets((_, i) => `<Relationship Id="s${i}" Type="${type}/worksheet" Target="worksheets/sheet${i}.xml"/>`)}<Relationship Id="t" Type="${type}/styles" Target="styles.xml"/></Relationships>`,
    "xl/styles.xml":
      '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="16"/></cellXfs></styleSheet>',
    ...Object.fromEntries(
      Object.values(sheets).map((rows, i) => [
        `xl/worksheets/sheet${i}.xml`,
        `<worksheet><sheetData>${rows.map(formatRow).join("")}</sheetData></worksheet>`,
      ]),
    ),
  };
  return zipSync(
    Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])),
    { mtime: "2020-01-01" },
  );
}
export const SHEET_ROWS = [["A title"], [], ["id", "GSM1", "GSM2"], ...ROWS];

/** Creates a Parquet file with the index column last, as pandas does. */
export const createParquetFile = () =>
  new Uint8Array(
    parquetWriteBuffer({
      columnData: [
        { name: "GSM1", data: [1.5, null, 5.25], type: "DOUBLE" },
        { name: "GSM2", data: [0n, 4n, -6n], type: "INT64" },
        { name: "probe", data: SAMPLE_MATRIX.rowIds, type: "STRING" },
      ],
      kvMetadata: [{ key: "pandas", value: '{"index_columns":["probe"]}' }],
    }),
  );

export async function createAnnDataFile(encoding) {
  const { File, ready } = await import("h5wasm");
  const { FS } = await ready;
  const root = new File("written", "w");
  const createGroup = (parent, name, attributes, datasets) => {
    const node = parent.create_group(name);
    for (const [key, value] of Object.entries(attributes)) node.create_attribute(key, value);
    for (const [name, data] of Object.entries(datasets)) node.create_dataset({ name, data });
    return node;
  };
  const obs = createGroup(root, "obs", { _index: "_index" }, { _index: SAMPLE_MATRIX.columnIds });
  createGroup(obs, "er", {}, { categories: ["neg", "pos"], codes: Int8Array.of(1, -1) });
  createGroup(obs, "age", {}, { values: Int32Array.of(0, 61), mask: Int8Array.of(1, 0) });
  createGroup(
    root,
    "var",
    { _index: "_index" },
    { _index: SAMPLE_MATRIX.rowIds, gene_symbols: SAMPLE_SYMBOLS },
  );
  const [data, indices, indptr] =
    encoding === "csr_matrix"
      ? [
          [1.5, NaN, 5.25, 4, -6],
          [0, 1, 2, 1, 2],
          [0, 3, 5],
        ]
      : [
          [1.5, NaN, 4, 5.25, -6],
          [0, 0, 1, 0, 1],
          [0, 1, 3, 5],
        ];
  if (encoding === "array")
    root.create_dataset({
      name: "X",
      data: Float32Array.of(1.5, NaN, 5.25, 0, 4, -6),
      shape: [2, 3],
    });
  else {
    const parts = {
      data: Float64Array.from(data),
      indices: Int32Array.from(indices),
      indptr: Int32Array.from(indptr),
    };
    createGroup(root, "X", { "encoding-type": encoding, shape: Int32Array.of(2, 3) }, parts);
  }
  root.close();
  return FS.readFile("written");
}
