import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeMatrix } from "@metafactor/formats";
import { computeCorrelation, getRow } from "@metafactor/matrix";
import { describe, expect, it } from "vitest";
import { simulateMixture } from "../../../../libs/methods/poe/src/test/simulated";
import { distDirectory, readTsv, createSandbox } from "../test/command";

const { path, succeed, attempt } = createSandbox();
const { expression, classes } = simulateMixture(60, 40, 1, 3);
getRow(expression, 59).fill(7);
expression.values[50] = NaN;
writeFileSync(path("x.tsv"), [...writeMatrix(expression, "gene")].join(""));

describe("poe", () => {
  it("writes the same table on any number of threads", async () => {
    await succeed("poe x.tsv --normals s1,s2,s3 --threads 1 --out one");
    await succeed("poe x.tsv --normals s1,s2,s3 --threads 2 --out two");
    expect(readFileSync(path("two/poe.tsv"))).toEqual(readFileSync(path("one/poe.tsv")));
    const table = readTsv(path("one/poe.tsv"));
    expect(table.header).toEqual(["feature", ...expression.columnIds]);
    expect(table.ids).toEqual(expression.rowIds);
    expect(new Set(table.values().slice(59 * 40))).toEqual(new Set([0]));
    expect(new Set(table.column("s2"))).toEqual(new Set([0]));
    expect(
      computeCorrelation(table.values().slice(0, 59 * 40), classes.values.slice(0, 59 * 40)),
    ).toBeGreaterThan(0.5);
  });

  it("names an unknown normal sample", async () => {
    const { status, stderr } = await attempt("poe x.tsv --normals S12");
    expect(status).toBe(2);
    expect(stderr).toMatch(/x.tsv: The normal sample "S12".*Did you mean "s12"/s);
  });

  it("returns parameters with which the library transforms new samples", async () => {
    const { poe, transformPoe } = await import(join(distDirectory, "index.js"));
    const fit = await poe(path("x.tsv"), {}, { threads: 1 });
    const transformed = transformPoe(fit.parameters, simulateMixture(60, 40, 1, 3).expression);
    expect(computeCorrelation(transformed.values, fit.poe.values)).toBeGreaterThan(0.98);
  });
});
