import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { beforeAll, describe, expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { withStoredWorkspace } from "../../../../tools/fixtures/test/stored";
import { writeMinimalStudies } from "../test/minimal-studies";
import { expectSameResults, readTsv, createSandbox } from "../test/command";

const { path, attempt, succeed } = createSandbox();
const runJson = async (commandLine) => JSON.parse((await succeed(`${commandLine} --json`)).stdout);
const UNSAFE_NAME = "=cmd|'\u001b[2J\nx";
let content;

/** Stores the factors, a meta-signature, and one study that neither is trained on. */
beforeAll(async () => {
  writeMinimalStudies(path("data"), ["recommended"]);
  content = parse(readFileSync(path("data/brief.yaml"), "utf8"));
  content.studies[UNSAFE_NAME] = structuredClone(content.studies[content.factors.studies[0]]);
  writeFileSync(path("data/brief.yaml"), stringify(content));
  await succeed("run data/brief.yaml --out first");
});

describe("query", () => {
  it("creates no workspace", async () => {
    expect(await attempt("query gene PGK1 --workspace none")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("There is no workspace here"),
    });
    expect(existsSync(path("none"))).toBe(false);
  });

  it("reports the same gene weights as the result files", async () => {
    const loadings = readTsv(path("first/factors/loadings.tsv"));
    const features = readTsv(path("data/discovery/features.tsv"));
    const symbols = loadings.ids.map((id) => features.rows[features.ids.indexOf(id)]?.[1]);
    // For a gene with several probes, the query returns only the largest absolute weight.
    const symbol = symbols.find(
      (candidate) => candidate && symbols.indexOf(candidate) === symbols.lastIndexOf(candidate),
    );
    const rowIndex = symbols.indexOf(symbol);
    const probabilities = readTsv(path("first/factors/probability.tsv")).rows[rowIndex];
    const expected = loadings.header
      .map((name, column) => [name, loadings.rows[rowIndex][column]])
      .filter((_, column) => column > 0 && Number(probabilities[column]) > 0.95);
    const { stdout } = await succeed(`query gene ${symbol.toLowerCase()} --kind factor --tsv`);
    writeFileSync(path("gene.tsv"), stdout);
    const { header, rows } = readTsv(path("gene.tsv"));
    const actual = rows.map((row) => ["name", "weight"].map((name) => row[header.indexOf(name)]));
    expect(expected).not.toEqual([]);
    expect(actual.sort()).toEqual(expected.sort());
  });

  it("escapes control characters and formulas in a study name", async () => {
    const [table, tsv] = await Promise.all([
      succeed("query studies"),
      succeed("query studies --tsv"),
    ]);
    expect(table.stdout).toContain("\n=cmd|'\uFFFD[2J\uFFFDx  ");
    expect(tsv.stdout).toContain(`\n"'=cmd|'\uFFFD[2J\nx"\t`);
  });
});

it("stored studies produce the same results as their files", async () => {
  const studies = Object.keys(content.studies).map((name) => [name, { stored: name }]);
  writeFileSync(
    path("data/stored.yaml"),
    stringify({ ...content, studies: Object.fromEntries(studies) }),
  );
  await succeed("run data/stored.yaml --out second");
  expectSameResults(path("first"), path("second"));
});

it("a projection adds validation studies, but never a patient of the training study", async () => {
  const { projections } = await runJson("project-stored brief");
  const getNotes = (model) =>
    Object.fromEntries(
      projections.filter((row) => row.model === model).map((row) => [row.study, row.note]),
    );
  const [cohort] = content.factors.studies;
  expect(getNotes("factors")).toMatchObject({
    [cohort]: expect.stringContaining("fitted to it"),
    [UNSAFE_NAME]: expect.stringContaining(`same patients as "${cohort}"`),
    validation_half: "",
  });
  expect(getNotes("meta").cdna).toContain("fitted to it");

  const readValidationRows = (file) =>
    readTsv(path(file)).rows.filter(([study]) => study === "validation_half");
  expect(readValidationRows("projected/factors/risk.tsv")).toEqual(
    readValidationRows("first/validation/risk.tsv").map((row) => [
      ...row,
      expect.stringMatching(/^[\d.]+$/),
      expect.stringMatching(/^(low|high)$/),
    ]),
  );
  const { signature, outcomes, pooled } = await runJson("query outcome brief/F1");
  const counted = outcomes.filter(({ counted }) => counted).map(({ study }) => study);
  expect(signature.runName).toBe("brief");
  expect(counted).toContain("validation_half");
  expect(outcomes.map(({ study }) => study)).toEqual(expect.arrayContaining(["cdna", "genechip"]));
  expect(pooled.studyCount).toBe(counted.length);
});

it("every study in a projection keeps its files after the other runs are deleted", async () => {
  const { runId: retainedRunId } = await runJson(
    "project-stored brief --studies validation_half --out few",
  );
  await withStoredWorkspace(path(".metafactor"), async (api) => {
    for (const { status } of (await api.queries.findRuns({})).runs) {
      if (status.runId !== retainedRunId) await api.deleteRun(status.runId);
    }
    const { studies } = await api.queries.listStudies({});
    expect(studies.map(({ name }) => name)).toContain("experiment");
    for (const { name } of studies) {
      const { definitionJson } = await api.queries.getStudy({ study: name });
      const [{ ref }] = JSON.parse(definitionJson).expression;
      expect(await api.blobs.has(ref.blob), name).toBe(true);
    }
  });
});
