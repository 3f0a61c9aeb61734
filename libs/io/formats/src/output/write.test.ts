import * as fc from "fast-check";
import { expect, it } from "vitest";
import { readMatrix } from "../text/read-matrix";
import { createTestFile } from "../test/files";
import { writeMatrix, writeTable } from "./write";

const joinChunks = (chunks) => [...chunks].join("");

it("writes missing values as NA, and does not escape ordinary ids or negative numbers", () => {
  const rows = [
    ["HLA-A", -1.5, NaN],
    ["---", "-2", null],
  ];
  expect(joinChunks(writeTable(["id", "a", "b"], rows))).toBe(
    "id\ta\tb\nHLA-A\t-1.5\tNA\n---\t-2\tNA\n",
  );
});

it("escapes spreadsheet formulas", () => {
  const rows = [["=SUM(A1)"], ["-1+cmd"], ["@x"], ["+x"], ["a\t=b"], ["a,=b"]];
  expect(joinChunks(writeTable(["=id"], rows))).toBe(
    `'=id\n'=SUM(A1)\n'-1+cmd\n'@x\n'+x\n"a\t=b"\n"a,=b"\n`,
  );
});

it("round-trips matrices", async () => {
  const id = fc
    .string({ unit: fc.constantFrom(..."ab='\"+-@#,;\t\n "), minLength: 1 })
    .filter((id) => id === id.trim());
  const value = fc.double({ noDefaultInfinity: true }).map((value) => value + 0);
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(id, value, value), { minLength: 1 }), async (rows) => {
      const matrix = {
        rowIds: rows.map(([id]) => id),
        columnIds: ["=A", "B"],
        values: Float64Array.from(rows.flatMap(([, ...values]) => values)),
      };
      expect(
        (await readMatrix(createTestFile(joinChunks(writeMatrix(matrix, "id"))))).matrix,
      ).toEqual(matrix);
    }),
    { seed: 1, numRuns: 500 },
  );
});

it("yields chunks of bounded size", () => {
  const rows = Array.from({ length: 200_000 }, (_, i) => [`gene${i}`, i]);
  const chunks = [...writeTable(["id", "x"], rows)];
  expect(Math.max(...chunks.map(({ length }) => length))).toBeLessThan(300_000);
  expect(joinChunks(chunks).split("\n")).toHaveLength(200_002);
});
