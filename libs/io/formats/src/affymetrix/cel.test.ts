import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { createCdfFiles, createCelFiles } from "../test/affymetrix";
import { createTestFile, captureProblems } from "../test/files";
import { readCdf } from "./cdf";
import { readCel } from "./cel";

const values = [10, 20.5, 30, 40, 50, 60, 70, 80];

it.each(Object.entries(createCelFiles(values, 4)))(
  "reads a %s CEL file, and rejects a truncated one",
  async (_, bytes) => {
    const cel = { chip: "Tiny", columns: 4, rows: 2, intensities: Float32Array.from(values) };
    expect(await readCel(createTestFile(gzipSync(bytes)))).toEqual(cel);
    expect(
      (await captureProblems(readCel(createTestFile(bytes.subarray(0, -30)))))[0].message,
    ).toMatch(/truncated/);
  },
);

it.each(Object.entries(createCdfFiles(4, 2)))(
  "reads the perfect-match cells of a %s CDF file",
  async (_, bytes) => {
    const probeSets = [
      { id: "set0_at", cells: [0, 2] },
      { id: "set1_at", cells: [4, 6] },
    ];
    expect(await readCdf(createTestFile(bytes))).toMatchObject({ columns: 4, rows: 2, probeSets });
    expect(
      (await captureProblems(readCdf(createTestFile(bytes.subarray(0, -14)))))[0].message,
    ).toMatch(/truncated/);
  },
);
