import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, it } from "vitest";
import { distDirectory, createSandbox } from "./test/command";

const { normalize, readMatrix, regress, run, writeMatrix } = await import(
  join(distDirectory, "index.js")
);
const { path } = createSandbox();
const text = "id\ta\tb\ng1\t1.5\tNA\ng2\t0.30000000000000004\t5\n";
const ids = { rowIds: ["g1", "g2"], columnIds: ["a", "b"] };
const matrix = { ...ids, values: Float64Array.of(1.5, NaN, 0.1 + 0.2, 5) };
const file = path("a #1.tsv");
writeFileSync(file, text);

it.each([
  ["a path", file],
  ["a URL", pathToFileURL(file)],
  ["a list of URLs", [pathToFileURL(file)]],
  ["a Buffer", Buffer.from(text)],
  ["an ArrayBuffer", new TextEncoder().encode(text).buffer],
  ["named bytes", { name: "x.tsv", bytes: Buffer.from(text) }],
  ["a matrix", matrix],
  ["a plain array of values", { ...ids, values: [1.5, null, 0.1 + 0.2, 5] }],
  ["an array for each row", { ...ids, values: [[1.5, NaN], Float64Array.of(0.1 + 0.2, 5)] }],
  [
    "an object for each row",
    [
      { gene: "g1", a: 1.5 },
      { gene: "g2", b: 5, a: 0.1 + 0.2 },
    ],
  ],
])("reads %s", async (_, source) => {
  expect(await readMatrix(source)).toEqual(matrix);
});

it.each([
  [undefined, /neither a file nor a table/],
  [null, /neither a file nor a table/],
  [7, /neither a file nor a table/],
  [{ name: "x.tsv", bytes: text }, /x.tsv: This is neither/],
  [[], /no expression file/],
  [[1, 2], /has no ids/],
  [[[1], [2]], /has no ids/],
  [new URL("data:,x"), /Only a file: URL/],
  [{ rowIds: ["g"] }, /not a matrix/],
  [{ ...ids, values: [1, 2, 3] }, /do not fill 2 rows of 2/],
  [{ ...ids, values: [[1, 2, 3], [4]] }, /do not fill 2 rows of 2/],
  [{ ...ids, values: [1, 2, "3", 4] }, /"g2" in "a" is not a number/],
  [[{ gene: "g", a: [1] }], /column a: Row 1 contains an object/],
])("rejects %j as invalid input", async (source, message) => {
  await expect(readMatrix(source)).rejects.toMatchObject({
    code: "input",
    message: expect.stringMatching(message),
  });
});

it("round-trips a matrix exactly, and rejects a .csv path or swapped arguments", async () => {
  await writeMatrix(pathToFileURL(path("new/m.tsv")), matrix);
  expect(readFileSync(path("new/m.tsv"), "utf8")).toBe(text);
  await expect(writeMatrix(path("m.csv"), matrix)).rejects.toThrow(/tab-separated/);
  await expect(writeMatrix(matrix, path("m.tsv"))).rejects.toMatchObject({ code: "input" });
});

it("fits an in-memory matrix", async () => {
  const columnIds = [..."abcdefgh"];
  const rowIds = Array.from({ length: 40 }, (_, row) => `g${row}`);
  const values = Float64Array.from(
    { length: 320 },
    (_, cell) => 8 + 0.1 * Math.sin(cell * cell) + (cell < 80 && cell % 8 > 3 ? 2 : 0),
  );
  const design = columnIds.map((sample, index) => ({ sample, treated: index > 3 }));
  const { probability } = await regress({ rowIds, columnIds, values }, design, {}, { threads: 1 });
  expect(rowIds.filter((_, row) => probability.values[row] > 0.95)).toEqual(rowIds.slice(0, 10));
});

it("accepts an analysis object, and validates it before writing anything", async () => {
  const factors = { studies: ["b"], anchors: ["g1"] };
  const analysis = { studies: { a: { expression: file } }, factors };
  const options = { out: path("out"), workspace: path("workspace") };
  await expect(run(analysis, options)).rejects.toThrow(/^analysis, line \d+: .*"b"/);
  await expect(run(pathToFileURL(path("absent.yaml")), options)).rejects.toThrow(/no such file/);
  expect([options.out, options.workspace].filter(existsSync)).toEqual([]);
});

it("rejects an unknown option", async () => {
  await expect(normalize(file, { input: true })).rejects.toMatchObject({ code: "input" });
});
