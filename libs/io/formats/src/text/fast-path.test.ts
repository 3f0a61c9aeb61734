import * as fc from "fast-check";
import { expect, it } from "vitest";
import { INPUT_LIMITS } from "../limits";
import { scanMatrix } from "./read-matrix";

const createPrefix = (delimiter) =>
  `id\tA\tB\n${"g\t1\t2\n".repeat(220)}`.replaceAll("\t", delimiter);
const cell = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.constantFrom("1.25", "-0.5", "7", "-0", "NA", "", "1e-3", "0.12345678901234567"),
  },
  fc.constantFrom("1,5", "1.234", " 2 ", '"3"', "-", ".", "5.", "x", '"', "#"),
);
const id = fc.constantFrom("TP53", '"a b"', '"a,b"', '""', "", "#x", "'=A", ' "q"', '"two\nlines"');
const parseChunks = (text) =>
  scanMatrix({ name: "x", text }, INPUT_LIMITS).then(
    ({ matrix, lines }) => [matrix.rowIds.slice(220), matrix.values.slice(440), lines.slice(220)],
    (error) => (error.code === "input" ? error.problems[0] : Promise.reject(error)),
  );

// The first chunk always uses the general parser; later chunks use the fast path where possible.
it("parses a row identically on the fast path and with the general parser", async () => {
  const cells = fc.oneof(
    { weight: 9, arbitrary: fc.tuple(cell, cell) },
    fc.array(cell, { maxLength: 3 }),
  );
  const rows = fc.array(fc.tuple(id, cells), { maxLength: 3 });
  const property = fc.asyncProperty(
    fc.constantFrom("\t", ",", ";"),
    rows,
    async (delimiter, rows) => {
      const lines = rows.map((row) => `${row.flat().join(delimiter)}\n`);
      expect(await parseChunks([createPrefix(delimiter), ...lines])).toEqual(
        await parseChunks([createPrefix(delimiter) + lines.join("")]),
      );
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 200 });
});
