import { createMatrix, createRange } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { expect, it } from "vitest";
import { DiagnosticCollector } from "../diagnostics/diagnostics";
import { checkScale, measureScale } from "./scale";
import { prepareNormalization } from "../steps/single-steps";
import { createNamedFile, formatTsv } from "../test/prepare";

/** A panel of 10 genes × 24 samples: `transform` of normal log2 values, scaled to `maximum`. */
function createPanel(transform, maximum, zeroFraction = 0) {
  const random = new RandomGenerator("panel");
  const matrix = createMatrix(createRange(10).map(String), createRange(24).map(String));
  const values = matrix.values.map((_, index) =>
    random.drawUniform() < zeroFraction
      ? 0
      : transform(8 + Math.floor(index / 24) / 4 + random.drawNormal()),
  );
  const largest = Math.max(...values);
  matrix.values.set(values.map((value) => (value / largest) * maximum));
  return { matrix, getLocation: () => ({ file: "x.tsv" }) };
}

const toLinear = (value) => 2 ** value;

function collectWarnings(panel, steps = []) {
  const notes = new DiagnosticCollector();
  checkScale(panel, steps, notes);
  return notes.warnings;
}

it.each([83.87, 35.5])(
  "rejects linear TPM with maximum %d, unless a scale is declared",
  (maximum) => {
    const panel = createPanel(toLinear, maximum, 0.3);
    expect(() => collectWarnings(panel)).toThrow(
      `The value ${maximum} is too large for a log scale`,
    );
    expect(() => collectWarnings(panel)).toThrow("`normalize: [log2]`");
    expect(measureScale(panel).kind).toBe("intensities");
    expect(collectWarnings(panel, ["log2"])).toEqual([]);
    expect(collectWarnings(panel, ["none"])).toEqual([]);
  },
);

it("warns of linear values whose maximum is possible on a log scale", () => {
  const panel = createPanel(toLinear, 22.5, 0.3);
  expect(collectWarnings(panel)).toEqual([expect.stringMatching(/maximum 22\.5.*\[log2\]/)]);
  expect(collectWarnings(panel, ["log2"])).toEqual([]);
  expect(collectWarnings(panel, ["none"])).toEqual([]);
});

it.each([
  ["log2 TPM", 15.5, 0.3],
  ["log2 FPKM-UQ", 32.5, 0.4],
  ["qPCR cycle thresholds", 40, 0],
])("accepts %s without a warning", (_, maximum, zeroFraction) => {
  expect(collectWarnings(createPanel((value) => value, maximum, zeroFraction))).toEqual([]);
});

it("keeps detection P values out of quantile normalisation, and reports them", async () => {
  const normalize = (...rows) =>
    prepareNormalization(createNamedFile("x.tsv", formatTsv(...rows)), {
      normalize: ["log2", "quantile"],
    });
  const { expression, description } = await normalize(
    ["id", "S1", "Detection Pval", "S2", "Detection Pval"],
    ["A", 64, 0.01, 1024, 0.02],
    ["B", 256, 0.03, 16, 0.04],
  );
  expect([...expression.values]).toEqual([5, 9, 9, 5]);
  expect(description[0]).toMatch(/^Ignored 2 columns .*Detection Pval/);
});
