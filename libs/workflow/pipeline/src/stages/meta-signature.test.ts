import { computeMean, getRow, computeStandardDeviation } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { parseHTML } from "linkedom";
import { beforeAll, describe, expect, it } from "vitest";
import { runTestAnalysis, checkTestAnalysis, summarizeTestAnalysis } from "../test/meta-analysis";

const [TIME, EVENT, NODE] = [1, 2, 3];
const setColumn = ({ samples }, column, value) =>
  samples.rows.forEach((row, i) => (row[column] = value(i, row)));
const getRisks = ({ table }, name) =>
  table("meta/held-out.tsv")
    .filter(({ study }) => study === name)
    .map(({ risk }) => risk);
const shuffleOutcomes = ({ samples }, random) => {
  const others = random.shuffle(samples.rows.map((row) => [...row]));
  samples.rows.forEach((row, i) => row.splice(TIME, 2, others[i][TIME], others[i][EVENT]));
};

function expectFinite({ table, files }) {
  for (const [path, column] of [
    ["held-out", "risk"],
    ["signature", "weight"],
    ["model-weights", "weight"],
  ]) {
    // The method clinical has no risk score in a study without covariates.
    const values = table(`meta/${path}.tsv`)
      .filter(({ method }) => method !== "clinical")
      .map((row) => Number(row[column]));
    expect(values.length > 0 && values.every(Number.isFinite), path).toBe(true);
  }
  expect(
    files["report.html"].toString().match(/.{0,40}(NaN|undefined|Infinity|\bnull\b|\[object)/)?.[0],
  ).toBeUndefined();
}

let plain;
beforeAll(async () => (plain = await runTestAnalysis()));

describe("the meta-signature of three platforms", () => {
  it("predicts each held-out study by every method", () => {
    expectFinite(plain);
    const { heldOut } = plain.headlines.metaSignature;
    expect(heldOut.map(({ method }) => method)).toEqual([
      "recommended",
      "poe",
      "standardized",
      "cox",
      "ridge",
      "panel",
      "factors",
      "combined",
      "clinical",
    ]);
    for (const { meanConcordance } of heldOut.slice(0, -1))
      expect(meanConcordance.value).toBeGreaterThan(0.62);
    expect(plain.table("meta/held-out.tsv")).toHaveLength(heldOut.length * 240);
    expect(plain.warnings.join()).not.toContain("endpoints");
  });

  it("finds the planted genes with their signs, also those that some studies lack", () => {
    const [{ genes, loadings }] = plain.modules;
    const leading = plain.table("meta/model-weights.tsv").slice(0, 10);
    // A random gene is a simulated prognostic gene with the correct sign with probability 0.1.
    const isRight = ({ gene, weight }) => weight * loadings[genes.indexOf(gene)] > 0;
    expect(leading.filter(isRight).length).toBeGreaterThanOrEqual(8);
    expect(plain.table("meta/signature.tsv").slice(0, 3).every(isRight)).toBe(true);
    expect(leading.some(({ studies }) => studies < 3)).toBe(true);
    expect(plain.table("enrichment.tsv")[0]).toMatchObject({ list: "poe", set: "module_01" });
  });

  it("stores every method with its held-out results", () => {
    const [recommended] = plain.records.signatures;
    expect(plain.records.signatures.map(({ kind }) => kind)).toEqual(
      Array(7).fill("meta-signature"),
    );
    expect(recommended.validations.map(({ concordance }) => String(concordance))).toEqual(
      plain
        .table("meta/concordance.tsv")
        .slice(0, 3)
        .map(({ concordance }) => concordance),
    );
  });

  it("stores each method's figures as plain JSON", async () => {
    for (const { name, detail: blob, validations } of plain.records.signatures) {
      const detail = await plain.load({ blob });
      expect(JSON.parse(JSON.stringify(detail))).toEqual(detail);
      expect(detail.heatMap.counts.reduce((a, b) => a + b)).toBe(240);
      expect(detail.enrichment).toHaveLength(["factors", "panel"].includes(name) ? 0 : 1);
      expect(
        detail.survival.map(({ low, high, optimistic }) => [
          low.atRisk[0] + high.atRisk[0],
          optimistic,
        ]),
      ).toEqual(validations.map(({ sampleCount }) => [sampleCount, false]));
    }
  });

  it("has a report that leads with the held-out studies, and follows the paper", () => {
    const { document } = parseHTML(plain.files["report.html"].toString());
    const text = (selector) =>
      [...document.querySelectorAll(selector)].map((item) => item.textContent).join();
    expect(text("#findings p")).toMatch(
      /^Yes. In leave-one-study-out validation, each of the 3 studies.*optimistic/,
    );
    expect(text("#findings p")).toMatch(/The endpoint of .* is relapse-free survival\./);
    const { conclusions } = plain.headlines;
    expect(conclusions[0].sentences).toEqual(
      expect.arrayContaining([
        "Does it predict outcomes? Yes.",
        expect.stringMatching(/^The endpoint of .* is relapse-free survival\.$/),
      ]),
    );
    expect(
      text("figcaption")
        .match(/(?<=Shen et al., figure\s)\d/g)
        .sort()
        .join(""),
    ).toBe("23456");
    expect(
      text("caption")
        .match(/(?<=Shen et al., table\s)\d/g)
        .join(""),
    ).toBe("123");
    expect(text("caption")).toMatch(/an error rate of 0\.\d\d in all patients/);
    expect(text("table")).toMatch(/genes in the top gene sets.*?module 01.*?META\d+/s);
  });
});

describe("a held-out study's risks", () => {
  it("do not depend on its outcomes, as the others' do", async () => {
    const shuffled = await runTestAnalysis(({ studies }) =>
      shuffleOutcomes(studies[1], new RandomGenerator("one")),
    );
    expect(getRisks(shuffled, "inkjet")).toEqual(getRisks(plain, "inkjet"));
    expect(getRisks(shuffled, "cdna")).not.toEqual(getRisks(plain, "cdna"));
  });

  it("have a C of one half when all outcomes are permuted", async () => {
    const random = new RandomGenerator("permutations");
    const means = [];
    for (let repeat = 0; repeat < 8; repeat++) {
      const { headlines } = await summarizeTestAnalysis(({ studies }) =>
        studies.forEach((study) => shuffleOutcomes(study, random)),
      );
      means.push(
        headlines.metaSignature.heldOut.map(({ meanConcordance }) => meanConcordance.value),
      );
    }
    means[0].forEach((_, method) => {
      const values = means.map((row) => row[method]);
      expect(Math.abs(computeMean(values) - 0.5)).toBeLessThan(
        (3 * computeStandardDeviation(values)) / Math.sqrt(values.length),
      );
    });
  });
});

describe("studies as they come", () => {
  it("may have a yes/no outcome, no good outcome, another endpoint, or no strata", async () => {
    const result = await runTestAnalysis(({ content, studies }) => {
      content.studies.cdna.outcome = { event: "relapse", endpoint: "death" };
      setColumn(studies[1], TIME, (_, row) => Math.min(row[TIME], 2));
      studies[2].samples.header[NODE] = "other";
    });
    expectFinite(result);
    const [first] = result.table("meta/concordance.tsv");
    expect(first).toMatchObject({ study: "cdna", hazard_ratio: "NA" });
    const heldOutRows = result.table("meta/held-out.tsv").slice(0, 70);
    const [poor, good] = ["1", "0"].map((status) =>
      heldOutRows.filter(({ event }) => event === status).map(({ risk }) => Number(risk)),
    );
    expect(Number(first.concordance)).toBeCloseTo(
      computeMean(poor.flatMap((a) => good.map((b) => Number(a > b)))),
      12,
    );
    expect(result.warnings.join("\n")).toMatch(
      /death in cdna.*\nNobody in inkjet.*\n.*no times in cdna.*\n.*leave out spotted/,
    );
  });

  it("may have a separating gene and a constant one, under names that are markup or paths", async () => {
    const name = "../<script>x</script>";
    const result = await runTestAnalysis(({ content, studies }) => {
      for (const { expression, samples } of studies) {
        getRow(expression, 0).set(samples.rows.map((row, i) => row[EVENT] + i / 1000));
      }
      getRow(studies[0].expression, 1).fill(1);
      content.studies[name] = content.studies.cdna;
      delete content.studies.cdna;
      content.metaSignature.studies[0] = name;
    });
    expectFinite(result);
    const standardized = result.table("meta/other-signatures.tsv")[0];
    expect(standardized).toMatchObject({ scale: "standardized", gene: "META00001" });
    expect(result.headlines.metaSignature.commonGenes).toBe(59);
    expect(Object.keys(result.files)).toContain("poe/_.__script_x__script_.tsv");
    expect(result.files["report.html"].toString()).not.toContain("<script");
  });

  it("may have normal tissue, which is transformed but neither scored nor counted", async () => {
    const result = await runTestAnalysis(({ content, studies }) => {
      studies[0].samples.header.push("tissue");
      setColumn(studies[0], NODE + 1, (i) => (i < 10 ? "normal" : "tumour"));
      content.studies.cdna.normal = { tissue: "normal" };
    });
    expectFinite(result);
    expect(getRisks(result, "cdna")).toHaveLength(
      result.headlines.metaSignature.heldOut.length * 60,
    );
    expect(Object.keys(result.table("poe/cdna.tsv")[0])).toHaveLength(71);
    expect(result.headlines.studies[0].outcome.known).toBe(60);
  });
});

it.each([
  [
    /a.yaml, line \d+: No sample has an event/,
    ({ studies }) => setColumn(studies[0], EVENT, () => 0),
  ],
  [
    /no genes in common: "cdna" has "xMETA00001"/,
    ({ studies: [{ expression }] }) =>
      (expression.rowIds = expression.rowIds.map((id) => `x${id}`)),
  ],
  [
    /two studies must have both poor and good outcomes/,
    ({ content }) => (content.metaSignature.goodOutcomeYears = 30),
  ],
  [
    /"cdna" has \d+ tumours, and standardising its genes requires 20/,
    ({ content, studies }) => (
      setColumn(studies[0], NODE, (i) => Number(i < 15)),
      (content.studies.cdna.select = { node: 1 })
    ),
  ],
  [
    /No study has values in a column "nodes"/,
    ({ content }) => (content.metaSignature.strata = "nodes"),
  ],
  [/from 2 to 10 levels/, ({ content }) => (content.metaSignature.strata = "days")],
  [
    /"spotted" has no outcome, which metaSignature needs/,
    ({ content }) => delete content.studies.spotted.outcome,
  ],
  [/outcome.time` is missing/, ({ content }) => delete content.studies.cdna.outcome.time],
  [/too few entries/, ({ content }) => (content.metaSignature.studies = [])],
  [
    /sets.gmt: None of these genes \("7157"/,
    ({ files }) => (files["sets.gmt"] = "a\t\t7157\t672\n"),
  ],
  [/sets.gmt, line 1: This line has no tabs/, ({ files }) => (files["sets.gmt"] = "a,b,c\n")],
])("refuses before any fitting: %s", (message, edit) =>
  expect(checkTestAnalysis(edit)).rejects.toMatchObject({
    code: "input",
    message: expect.stringMatching(message),
  }),
);
