import { computeSum } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { runTestAnalysis, submitTestAnalysis } from "../test/meta-analysis";

function selectPanel({ content }, settings) {
  Object.assign(content.metaSignature, { methods: ["recommended", "panel"] }, settings);
  content.validation = { randomSignatures: 0 };
}

it("reports a panel's genes, its formula, and its C by size", async () => {
  const { table, files, modules } = await runTestAnalysis((parts) =>
    selectPanel(parts, { panelSize: 4 }),
  );
  const panel = table("meta/panel.tsv");
  expect(panel).toHaveLength(4);
  expect(modules[0].genes).toContain(panel[0].gene);
  const selections = table("meta/panel-selections.tsv");
  expect(computeSum(selections.map((row) => Number(row.selection_frequency)))).toBeCloseTo(4);

  const sizes = table("meta/panel-sizes.tsv");
  expect(sizes.map(({ size }) => Number(size))).toEqual([1, 2, 3, 4, 5, 10, 20, 30, 50]);
  const mean = table("metrics.tsv").find(
    ({ method, metric }) => method === "panel" && metric === "mean_concordance",
  );
  expect(sizes[3].concordance).toBe(mean.value);
  const magnitude = Math.abs(panel[0].weight).toFixed(3);
  expect(files["report.html"].toString()).toMatch(
    new RegExp(`risk score = standardise\\((−.)?${magnitude}.${panel[0].gene} `),
  );
});

it("selects only among the genes of the assay", async () => {
  let assay;
  const { table } = await runTestAnalysis((parts) => {
    assay = parts.studies[0].expression.rowIds.slice(0, 6);
    parts.files["assay.txt"] = assay.join("\n");
    parts.content.geneLists = { assay: { file: "assay.txt" } };
    selectPanel(parts, { panelGenes: "assay" });
  });
  for (const file of ["meta/panel.tsv", "meta/panel-selections.tsv"])
    expect(
      table(file)
        .map(({ gene }) => gene)
        .sort(),
    ).toEqual(assay.toSorted());
  expect(table("meta/panel-sizes.tsv").map(({ size }) => Number(size))).toEqual([1, 2, 3, 5, 6]);
});

it("rejects an assay that is not a gene list", () =>
  expect(
    submitTestAnalysis((parts) => selectPanel(parts, { panelGenes: "assay.txt" })),
  ).rejects.toThrow('There is no gene list "assay.txt"'));
