import { writeTable } from "@metafactor/formats";
import { computeCorrelation } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { runAnalysisStages } from "../analysis-stages";
import { scoreFiles } from "../scoring/score-files";
import {
  addCovariates,
  checkTestAnalysis,
  runCachedTask,
  runTestAnalysis,
  submitTestAnalysis,
} from "../test/meta-analysis";

const selectMethods = (methods, validation) => (parts) => {
  addCovariates(parts);
  parts.content.metaSignature = { studies: ["cdna", "inkjet"], methods };
  parts.content.validation = { studies: "spotted", randomSignatures: 10, ...validation };
};

let spotted;
const result = await runTestAnalysis((parts) => {
  selectMethods(["recommended", "clinical", "combined"], { covariates: ["stage", "node"] })(parts);
  spotted = parts.studies[2];
});
const { header, rows } = spotted.samples;
const toFile = (name, text) => ({ name, bytes: Buffer.from([...text].join("")) });
const expressionText = result.inputs[spotted.files.expression];
const firstSample = expressionText.replace(/^([^\t]*\t[^\t]*).*$/gm, "$1");
const project = (
  path,
  { text = expressionText, table = writeTable(header, rows), options = {} } = {},
) =>
  scoreFiles({
    model: { name: path, bytes: result.files[path] },
    expression: toFile("new.tsv", [text]),
    samples: table ? toFile("samples.tsv", table) : undefined,
    options,
  });
const getExternalRisk = (method) =>
  result
    .table("predictions.tsv")
    .filter((row) => row.method === method && row.resampling === "external")
    .map(({ risk }) => Number(risk));

it("combines covariates with expression, and reports the coefficients", () => {
  const [recommended, clinical, combined] = ["recommended", "clinical", "combined"].map((method) =>
    Number(
      result
        .table("metrics.tsv")
        .find(
          (row) =>
            row.method === method &&
            row.study === "spotted" &&
            row.metric === "concordance" &&
            row.subgroup === "NA" &&
            row.horizon_years === "NA" &&
            row.reference_method === "NA",
        ).value,
    ),
  );
  expect(combined).toBeGreaterThan(Math.max(recommended, clinical));
  expect(
    result.table("meta/coefficients.tsv").map(({ method, covariate }) => `${method} ${covariate}`),
  ).toEqual([
    "combined stage",
    "combined node",
    "combined (recommended)",
    "clinical stage",
    "clinical node",
  ]);
  expect(result.files["report.html"].toString()).toContain("stage, per stage");
  expect(result.records.signatures.map(({ name }) => name)).toEqual(["recommended"]);
});

it.each([
  ["combined", "meta/combined.mfm"],
  ["clinical", "models/clinical.mfm"],
])("projects %s onto a cohort, and onto one sample", async (method, path) => {
  const expected = getExternalRisk(method);
  expect([...(await project(path)).risk]).toEqual(
    expected.map((value) => expect.closeTo(value, 4)),
  );
  const options = { reference: "cdna" };
  const { risk } = await project(path, { options });
  expect(computeCorrelation(risk, expected)).toBeGreaterThan(0.9);
  expect([...(await project(path, { options, text: firstSample })).risk]).toEqual([
    expect.closeTo(risk[0], 10),
  ]);
});

it("names absent tables, columns and ids, and values that it imputes", async () => {
  const path = "meta/combined.mfm";
  await expect(project(path, { table: null })).rejects.toThrow(
    /needs the clinical covariates "stage", "node"/,
  );
  await expect(
    project(path, { table: writeTable(header.with(-1, "other"), rows) }),
  ).rejects.toThrow('no column for "stage"');
  await expect(project(path, { table: writeTable(header, rows.slice(1)) })).rejects.toThrow(
    `no row for 1 sample of the expression file: "${rows[0][0]}"`,
  );
  const { warnings, risk } = await project(path, {
    table: writeTable(header, rows.with(0, rows[0].with(-1, "late"))),
  });
  expect(warnings.join()).toMatch(/"stage" is imputed for 1 sample.*"late"/);
  expect(risk.every(Number.isFinite)).toBe(true);
});

it("runs clinical alone, where a study has none of its covariates", async () => {
  const { files, headlines } = await runTestAnalysis(
    selectMethods(["clinical"], { covariates: "stage" }),
  );
  expect(headlines.appraisals.at(-1).cohorts[0].concordance.value).toBeGreaterThan(0.6);
  expect(files["report.html"].toString().match(/.{0,40}(NaN|undefined)/)?.[0]).toBeUndefined();
});

it("rejects clinical without covariates", () =>
  expect(checkTestAnalysis(selectMethods(["clinical"], { covariates: [] }))).rejects.toThrow(
    "The method clinical needs clinical covariates",
  ));

it("compares with a proliferation score by default, and with a gene on request", async () => {
  const getComparators = async (validation) => {
    const { baselines } = await checkTestAnalysis(({ content, studies }) => {
      for (const { expression } of studies)
        expression.rowIds = ["AURKA", "Mki67", ...expression.rowIds.slice(2)];
      content.validation = validation;
    });
    return Promise.all(
      baselines.map(async ({ name, weights }) => [
        name,
        (await result.load(weights)).columnIds.length,
      ]),
    );
  };
  expect(await getComparators(undefined)).toEqual([["proliferation", 2]]);
  expect(await getComparators({ baselines: "AURKA" })).toEqual([["AURKA", 1]]);
});

it("does not pass covariates to the tasks of other learners", async () => {
  const listLearnerCalls = async (covariates) => {
    const { analysis } = await submitTestAnalysis(
      selectMethods(["recommended", "combined"], { covariates }),
    );
    const calls = new Set();
    await runAnalysisStages((task, input) => {
      if (/^learner\.(?!clinical)/.test(task.kind)) calls.add(JSON.stringify([task.kind, input]));
      return runCachedTask(task, input);
    }, analysis);
    return calls;
  };
  const [first, second] = [await listLearnerCalls("stage"), await listLearnerCalls("node")];
  expect(first.size).toBeGreaterThan(0);
  expect([...first.symmetricDifference(second)]).toEqual([]);
});
