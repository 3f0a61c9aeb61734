import { computeCorrelation, computeMean } from "@metafactor/matrix";
import { describe, expect, it } from "vitest";
import { hasSharedDirectory, resolveSharedPath } from "../../../../tools/test/shared";
import { readTsv, createSandbox } from "../test/command";

const { path, succeed } = createSandbox();
const computeAbsDifferences = (a, b) => a.map((value, index) => Math.abs(value - b[index]));

/** Reads metafactor's table and the reference program's, and asserts that their row ids match. */
function readTablePair(actualPath, ...referencePath) {
  const tables = [
    readTsv(path(actualPath)),
    readTsv(resolveSharedPath("reference", ...referencePath)),
  ];
  expect(tables[0].ids).toEqual(tables[1].ids);
  return tables;
}

describe.skipIf(!hasSharedDirectory)("against the original programs", () => {
  it.each(["regression", "regression-sparse"])("regress matches BFRM on %s", async (name) => {
    const getInputPath = (file) => resolveSharedPath("reference", name, file);
    const files = [getInputPath("expression.tsv.gz"), "--design", getInputPath("design.tsv")];
    await succeed(`regress --slab normal --noise-prior 2,0.005 --out ${name}`, ...files);
    const [probabilities, effects] = ["probability", "effect"].map((table) =>
      readTablePair(`${name}/${table}.tsv`, name, `bfrm-${table}.tsv.gz`).map(({ values }) =>
        values(),
      ),
    );
    expect(computeMean(computeAbsDifferences(...probabilities))).toBeLessThanOrEqual(0.005);
    expect(computeCorrelation(...effects)).toBeGreaterThanOrEqual(0.999);
  });

  it("factor matches BFRM", async () => {
    const commandLine = "factor --factors 8 --gaussian --noise-prior 2,0.005 --out factors";
    await succeed(commandLine, resolveSharedPath("reference/factors/expression.tsv.gz"));
    const [actual, reference] = readTablePair("factors/scores.tsv", "factors/bfrm-scores.tsv");
    expect(actual.header).toEqual(reference.header);
    for (const name of reference.header.slice(1)) {
      expect(
        computeCorrelation(actual.column(name), reference.column(name)),
      ).toBeGreaterThanOrEqual(0.99);
    }
    const noise = readTablePair("factors/noise.tsv", "factors/bfrm-psi.tsv").map(({ values }) =>
      values(),
    );
    expect(computeMean(computeAbsDifferences(...noise))).toBeLessThanOrEqual(0.005);
  });

  it("survival matches SSS", async () => {
    const commandLine =
      "survival --time years --unit years --event event --time-scale 1 --out survival";
    await succeed(commandLine, resolveSharedPath("reference/survival/patients.tsv"));
    const inclusion = readTablePair("survival/inclusion.tsv", "survival/sss-inclusion.tsv");
    const [probabilities, expected] = inclusion.map(({ values }) => values());
    expect(Math.max(...computeAbsDifferences(probabilities, expected))).toBeLessThanOrEqual(0.02);

    const readScores = (file) =>
      new Map(readTsv(file).rows.map(([score, names]) => [names.split(",").sort().join(), +score]));
    const actual = readScores(path("survival/models.tsv"));
    const commonModels = [
      ...readScores(resolveSharedPath("reference/survival/sss-models.tsv")),
    ].filter(([model]) => actual.has(model));
    expect(commonModels.length).toBeGreaterThan(900);
    for (const [model, score] of commonModels)
      expect(Math.abs(actual.get(model) - score)).toBeLessThan(0.001);
  });
});
