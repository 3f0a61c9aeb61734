import { computeMean } from "@metafactor/matrix";
import { beforeAll, describe, expect, it } from "vitest";
import { checkTestAnalysis, runTestAnalysis } from "../test/meta-analysis";

/** Adds `response`, the complement of `relapse`, and `arm`. Every study gets `outcome`. */
function useOutcome({ content, studies }, outcome) {
  for (const { name, samples } of studies) {
    const relapse = samples.header.indexOf("relapse");
    samples.header.push("response", "arm");
    samples.rows.forEach((row, index) =>
      row.push(1 - row[relapse], index % 2 ? "drug" : "control"),
    );
    content.studies[name].outcome = outcome;
  }
  delete content.geneSets;
  content.metaSignature.methods = ["recommended", "panel", "sign-average", "combined"];
  content.validation = { treatment: "arm", covariates: "node", randomSignatures: 20 };
}

const RESPONSE = { event: "response", favorable: true };

/** The text of the report, without its references and settings. */
const getReportText = ({ files }) =>
  files["report.html"]
    .toString()
    .replace(/<style>.*?<\/style>|<h3>References.*/gs, "")
    .replace(/<[^>]*>/g, " ");
const findSurvivalTerms = (text) =>
  text.match(/.{0,40}(\bC\b|[Ss]urvival|[Hh]azard|Harrell|Kaplan|Cox|poor|NaN|undefined).{0,40}/g);

describe("a meta-signature of response", () => {
  let response, relapse;
  beforeAll(async () => {
    response = await runTestAnalysis((parts) => useOutcome(parts, RESPONSE));
    relapse = await runTestAnalysis((parts) => useOutcome(parts, { event: "relapse" }));
  });

  it("has the risk scores of the complementary event, and the user's coding of `event`", () => {
    expect(response.table("predictions.tsv")).toEqual(
      relapse
        .table("predictions.tsv")
        .map((row) => ({ ...row, event: String(1 - row.event), probability: expect.any(String) })),
    );
  });

  it("has an AUC above 0.5, odds ratios above 1, and an interaction in every study", () => {
    const rows = response.table("metrics.tsv").filter(({ method }) => method === "recommended");
    const findPooled = (metric) =>
      rows.find((row) => row.metric === metric && row.study === "(pooled)");
    expect(Number(findPooled("auc").lower)).toBeGreaterThan(0.5);
    expect(Number(findPooled("odds_ratio_per_sd").lower)).toBeGreaterThan(1);
    expect(Number(findPooled("adjusted_odds_ratio").lower)).toBeGreaterThan(1);
    const interactions = rows.filter(({ metric }) => metric === "interaction_odds_ratio");
    expect(interactions.map(({ subgroup }) => subgroup)).toEqual(
      Array(4).fill("arm=drug vs control"),
    );
  });

  it("is reported in the terms of its outcome, and without methods that did not run", () => {
    for (const result of [response, relapse]) {
      const { conclusions, metrics } = result.headlines;
      const labels = metrics.map(({ label }) => label);
      const text = [
        getReportText(result),
        conclusions[0].sentences,
        labels,
        result.warnings,
      ].join();
      expect(findSurvivalTerms(text)).toBeNull();
      expect(text).not.toMatch(/POE|Shen/);
      expect(text).toMatch(/ROC curves in the held-out.*ΔAUC against recommended.*randomised/s);
      expect(/responder/.test(text)).toBe(result === response);
    }
  });
});

it("fits the factor model to a binary outcome, and tests it in its own and in other cohorts", async () => {
  const result = await runTestAnalysis((parts) => {
    useOutcome(parts, RESPONSE);
    const { content, studies, files } = parts;
    const [first, second, training] = studies.map(({ name }) => name);
    delete content.metaSignature;
    content.studies[first].outcome = { event: "relapse" };
    content.geneLists = { module: { file: "sets.gmt", set: files["sets.gmt"].split("\t")[0] } };
    content.factors = { studies: training, restarts: 1, maxVariables: 30, gaussian: true };
    Object.assign(content.validation, { studies: [first, second], folds: 3 });
  });
  const pooled = result.headlines.metrics.filter(
    ({ method, metric }) => method === "factor-model" && metric === "auc",
  );
  expect(pooled.map(({ resampling }) => resampling)).toEqual(["external", "cross-validation"]);
  for (const { lower } of pooled) expect(lower).toBeGreaterThan(0.5);
  // `probability` is that of each study's own event, although one codes it opposite to training.
  for (const [study, rows] of Map.groupBy(
    result.table("validation/risk.tsv"),
    (row) => row.study,
  )) {
    const [without, withEvent] = ["0", "1"].map((status) =>
      computeMean(
        rows.filter(({ event }) => event === status).map((row) => Number(row.probability)),
      ),
    );
    expect(withEvent, study).toBeGreaterThan(without);
  }
  expect(findSurvivalTerms(getReportText(result))).toBeNull();
  expect(getReportText(result)).toContain("Does the factor model predict outcomes");
});

it.each([
  ["unknown", /No cohort has a usable column "unknown"/],
  ["response", /"response" is the outcome/],
  ["years", /from 2 to 10 arms within a cohort/],
])("rejects `treatment: %s`", (treatment, message) =>
  expect(
    checkTestAnalysis((parts) => {
      useOutcome(parts, RESPONSE);
      parts.content.validation.treatment = treatment;
    }),
  ).rejects.toThrow(message),
);
