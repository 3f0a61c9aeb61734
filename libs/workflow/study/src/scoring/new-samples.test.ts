import { expect, it } from "vitest";
import { prepareNewSamples } from "./new-samples";
import { createExpressionText, createNamedFile } from "../test/prepare";

const genes = [
  { key: "A", feature: "p2", symbol: "A" },
  { key: "B", feature: "p3", symbol: "B" },
];
const read = (text, options) =>
  prepareNewSamples(createNamedFile("x.tsv", text), { joinBy: "symbol", genes, ...options });

it("accepts the model's symbols or its probes as row ids", async () => {
  const bySymbol = await read(createExpressionText(["B", "other", "A"]));
  expect(bySymbol.expression.rowIds).toEqual(["B", "A"]);
  expect((await read(createExpressionText(["p3", "p9", "p2"]))).expression).toEqual(
    bySymbol.expression,
  );
});

it("uses only the probes of the training study with the most matches", async () => {
  const platforms = [
    ["2", null],
    ["1", "2"],
  ];
  const { expression: actual } = await read(createExpressionText(["2", "1"]), { platforms });
  expect(actual.rowIds).toEqual(["B", "A"]);
});

it("explains why no row matches the model's genes", async () => {
  await expect(read(createExpressionText(["x", "y"]))).rejects.toThrow(
    /"x", "y".*"A", "B".*--features/,
  );
  await expect(read(createExpressionText(["x", "y"], ["A", "B"]))).rejects.toThrow(/other axis/);
});

it("requires a reference for a single sample", async () => {
  await expect(read(createExpressionText(["A", "B"], ["s1"]))).rejects.toThrow(
    /one sample.*--reference/,
  );
});
