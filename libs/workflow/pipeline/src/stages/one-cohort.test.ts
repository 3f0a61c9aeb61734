import { expect, it } from "vitest";
import { checkTestAnalysis, runTestAnalysis } from "../test/meta-analysis";

const selectOneStudy =
  (validation) =>
  ({ content }) => {
    content.metaSignature.studies = "cdna";
    content.validation = validation;
  };

it("cross-validates every default method in one study, and tests it in external studies", async () => {
  const { table, files, headlines, records } = await runTestAnalysis((parts) => {
    const validation = {
      studies: ["inkjet", "spotted"],
      folds: 2,
      repeats: 2,
      randomSignatures: 10,
    };
    selectOneStudy(validation)(parts);
    // The first patient has no outcome, and therefore no fold.
    const { header, rows } = parts.studies[0].samples;
    rows[0][header.indexOf("relapse")] = "NA";
  });
  const { heldOut, crossValidation } = headlines.metaSignature;
  expect(crossValidation).toEqual({ folds: 2, repeats: 2 });
  expect(heldOut.map(({ method }) => method)).toEqual(
    expect.arrayContaining(["recommended", "poe", "factors"]),
  );
  expect(heldOut[0].meanConcordance.value).toBeGreaterThan(0.6);
  for (const { method, meanConcordance } of heldOut) {
    const rows = table("predictions.tsv").filter((row) => row.method === method);
    const groups = Map.groupBy(rows, ({ resampling, study }) => `${resampling} ${study}`);
    expect(
      [...groups].map(([key, { length }]) => [key, length]),
      method,
    ).toEqual([
      ["cross-validation cdna", 69],
      ["external inkjet", 80],
      ["external spotted", 90],
    ]);
    const row = table("meta/concordance.tsv").find((row) => row.method === method);
    expect(Number(row.concordance)).toBeCloseTo(meanConcordance.value, 5);
  }
  expect(headlines.appraisals.map(({ test }) => test)).toEqual(["cross-validation", "external"]);
  expect(records.signatures[0].validations).toMatchObject([{ study: "cdna", heldOut: true }]);
  const report = files["report.html"].toString();
  expect(report).toMatch(/In inkjet and spotted, the pooled C was 0\.\d\d/);
  expect(report).toMatch(/>inkjet<\/t[dh]><td[^>]*>validation</);
  expect(report).toContain("2-fold cross-validation, repeated 2 times");
  expect(
    report.match(/.{0,40}(NaN|undefined|eave-one-study-out|held-out stud)/)?.[0],
  ).toBeUndefined();
});

it.each([
  [{ folds: 0 }, "`folds` cannot be 0"],
  [{ folds: 50 }, "too few events for 50 folds"],
])("rejects one study with the validation keys %j", (validation, message) =>
  expect(checkTestAnalysis(selectOneStudy(validation))).rejects.toThrow(message),
);
