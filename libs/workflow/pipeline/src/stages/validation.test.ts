import { computeConcordance } from "@metafactor/evaluation";
import { addAbsoluteRisk, decodeModel, scoreFile } from "@metafactor/model";
import { beforeAll, describe, expect, it } from "vitest";
import { runTestAnalysis, checkTestAnalysis } from "../test/meta-analysis";

const getKey = ({ method, resampling, study }) => `${method} ${resampling} ${study}`;
const isOverall = (row) =>
  [row.subgroup, row.horizon_years, row.reference_method].every((cell) => cell === "NA");

describe("selected methods under every resampling", () => {
  const methods = ["standardized", "ridge", "sign-average"];
  let result, comparator;
  beforeAll(async () => {
    result = await runTestAnalysis(({ content, studies }) => {
      const isCommon = (gene) =>
        studies.every(({ expression }) => expression.rowIds.includes(gene));
      comparator = studies[0].expression.rowIds.find(isCommon);
      content.metaSignature = { studies: ["cdna", "inkjet"], methods, sizes: [5, 10] };
      content.validation = {
        studies: "spotted",
        folds: 3,
        horizon: [3, 5, 99],
        baselines: comparator,
        randomSignatures: 20,
      };
    });
  });

  it("predicts each study, and runs no stage that they do not need", () => {
    const tests = [
      "held-out cdna",
      "held-out inkjet",
      "external spotted",
      "cross-validation cdna",
      "cross-validation inkjet",
    ];
    const expected = [...methods, comparator].flatMap((method) =>
      tests.map((test) => `${method} ${test}`),
    );
    const actual = new Set(result.table("predictions.tsv").map(getKey));
    expect([...actual].filter((key) => !key.includes("sign-flipped")).sort()).toEqual(
      expected.sort(),
    );
    expect(
      Object.keys(result.files)
        .filter((path) => /^poe|mfm$/.test(path))
        .sort(),
    ).toEqual([...methods, comparator].map((method) => `models/${method}.mfm`).sort());
  });

  it("has the C of each set of predictions in metrics.tsv", () => {
    const predictions = Map.groupBy(result.table("predictions.tsv"), getKey);
    const rows = result
      .table("metrics.tsv")
      .filter((row) => row.metric === "concordance" && isOverall(row) && row.study !== "(pooled)");
    expect(rows).toHaveLength(predictions.size);
    for (const row of rows) {
      const getColumn = (name) => predictions.get(getKey(row)).map((cells) => Number(cells[name]));
      const expected = computeConcordance(getColumn("risk"), {
        years: getColumn("years"),
        events: getColumn("event"),
      });
      expect(Number(row.value)).toBeCloseTo(expected.value, 12);
    }
  });

  it("gives each method every comparison", () => {
    const pooled = result.table("metrics.tsv").filter(({ study }) => study === "(pooled)");
    for (const resampling of ["held-out", "external", "cross-validation"]) {
      for (const method of methods) {
        const rows = pooled.filter((row) => row.method === method && row.resampling === resampling);
        expect(rows.map(({ metric }) => metric)).toEqual(
          expect.arrayContaining([
            "d_index",
            "concordance_gain",
            "random_concordance",
            "calibration_slope",
            "brier_score",
          ]),
        );
        expect(rows.map((row) => row.reference_method)).toEqual(
          expect.arrayContaining([...methods, comparator].filter((other) => other !== method)),
        );
      }
    }
  });

  it("shows a registered method and metric in the report, the summary and the records", () => {
    const report = result.files["report.html"].toString();
    expect(report).toContain("sign-average");
    expect(report).toContain("D index");
    expect(report).toContain("Calibration of standardized");
    const expected = expect.objectContaining({ method: "sign-average", metric: "d_index" });
    expect(result.headlines.metrics).toContainEqual(expected);
    expect(result.records.metrics).toContainEqual(expected);
  });

  it("saves models that give the external cohort the same risk scores and probabilities", async () => {
    const file = {
      name: "spotted.tsv",
      bytes: Buffer.from(
        Object.entries(result.inputs).find(([path]) => /spotted.*expression/.test(path))[1],
      ),
    };
    for (const method of [...methods, comparator]) {
      const model = decodeModel({ name: method, bytes: result.files[`models/${method}.mfm`] });
      const expected = result
        .table("predictions.tsv")
        .filter((row) => getKey(row) === `${method} external spotted`);
      const { risk, probabilities, warnings } = addAbsoluteRisk(
        model,
        await scoreFile(model, file, {}),
        {},
      );
      const { survival_99y: beyondFollowUp, ...columns } = { risk, ...probabilities };
      expect(Object.keys(columns)).toEqual(["risk", "survival_3y", "survival_5y"]);
      for (const [name, values] of Object.entries(columns))
        expect([...values]).toEqual(expected.map((row) => expect.closeTo(Number(row[name]), 9)));
      expect(beyondFollowUp.every(Number.isNaN)).toBe(true);
      expect(warnings.join()).toContain("No 99-year survival is given");
    }
  });
});

it("gives a gene list one score, with genes that the training cohort lacks", async () => {
  const { table } = await runTestAnalysis(({ content, studies, files }) => {
    const [training, , external] = studies.map(({ expression }) => new Set(expression.rowIds));
    const [shared, absent] = [
      [...external.intersection(training)],
      [...external.difference(training)],
    ];
    files["list.txt"] = [...shared.slice(0, 12), ...absent.slice(0, 12)].join("\n");
    delete content.metaSignature;
    content.geneLists = { list: { file: "list.txt" } };
    content.factors = {
      studies: "cdna",
      restarts: 1,
      chains: 2,
      maxSweeps: 100,
      maxFactors: 3,
      gaussian: true,
    };
    content.survival = { iterations: 50 };
    content.validation = { studies: "spotted", baselines: "list", randomSignatures: 0 };
  });
  const asScore = table("validation/factors.tsv").find(({ factor }) => factor === "list");
  const asComparator = table("metrics.tsv").find(
    (row) => row.method === "list" && row.metric === "concordance" && isOverall(row),
  );
  expect(Number(asScore.concordance)).toBeCloseTo(Number(asComparator.value), 12);
});

it("skips a validation study that has none of the pooled studies' genes", async () => {
  const { table, warnings } = await runTestAnalysis(({ content, studies }) => {
    studies[2].expression.rowIds = studies[2].expression.rowIds.map((gene) => `x${gene}`);
    content.metaSignature = { studies: ["cdna", "inkjet"], methods: "cox" };
    content.validation = { studies: "spotted", randomSignatures: 0 };
  });
  expect(new Set(table("predictions.tsv").map(getKey))).toEqual(
    new Set(["cox held-out cdna", "cox held-out inkjet"]),
  );
  expect(warnings.join()).toContain("not tested in spotted, since no gene is shared");
});

it.each([
  [/recommended/, { methods: ["forest"] }],
  [/"ridge" appears twice/, { methods: ["ridge", "ridge"] }],
  [/factor-model needs a factor model/, { methods: ["factor-model"] }],
])("refuses `methods` with %s", (message, keys) =>
  expect(
    checkTestAnalysis(({ content }) => Object.assign(content.metaSignature, keys)),
  ).rejects.toThrow(message),
);
