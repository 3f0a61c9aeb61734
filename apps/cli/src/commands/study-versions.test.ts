import { readFileSync, writeFileSync } from "node:fs";
import { beforeAll, describe, expect, it } from "vitest";
import { parse } from "yaml";
import { runSql } from "../../../../tools/fixtures/test/stored";
import { tinyAnalysisYaml, writeTinyStudies } from "../../../../tools/test/tiny-studies";
import { readTsv, createSandbox } from "../test/command";

const { path, attempt, succeed } = createSandbox();
const readText = (file) => readFileSync(path(file), "utf8");
const runJson = async (commandLine) => JSON.parse((await succeed(`${commandLine} --json`)).stdout);
const analysis = parse(tinyAnalysisYaml);
analysis.metaSignature.methods = ["cox"];
const writeAnalysis = (file, content) => writeFileSync(path(file), JSON.stringify(content));
const getVersion = async (study) =>
  (await runJson("query studies")).studies.find(({ name }) => name === study).version;
let originalRun, editedRun, restoredRun, originalVersion, editedVersion;

/** Runs the analysis, then with the outcomes of `other` inverted, then with them restored. */
beforeAll(async () => {
  writeTinyStudies(path());
  writeAnalysis("files.yaml", analysis);
  const sampleSheet = readText("other-patients.csv");
  originalRun = await runJson("run files.yaml");
  originalVersion = await getVersion("other");
  const inverted = sampleSheet.replace(
    /^(V\d+),([\d.]+)/gm,
    (_, id, years) => `${id},${20 - years}`,
  );
  writeFileSync(path("other-patients.csv"), inverted);
  editedRun = await runJson("run files.yaml");
  editedVersion = await getVersion("other");
  writeFileSync(path("other-patients.csv"), sampleSheet);
  restoredRun = await runJson("run files.yaml");
}, 600_000);

function runStored(other) {
  writeAnalysis("stored.yaml", { ...analysis, studies: { ...analysis.studies, other } });
  return succeed("run stored.yaml --out stored");
}

describe("after a sample sheet is edited and restored", () => {
  it("`stored: NAME` gives the original result, and every output states its version", async () => {
    expect(restoredRun.tasks.computed).toBe(0);
    expect(editedRun.results.meanConcordance).toBeLessThan(0.5);
    const { stdout } = await runStored({ stored: "other" });
    const summary = JSON.parse(readText("stored/summary.json"));
    expect(summary.results.meanConcordance).toBe(originalRun.results.meanConcordance);
    expect(summary.studies).toContainEqual({ name: "other", version: originalVersion });
    expect(editedRun.studies).toContainEqual({ name: "other", version: editedVersion });
    expect(stdout).toContain(`other@${originalVersion}`);
    expect(readText("stored/report.html")).toContain(originalVersion);
    expect((await succeed("check stored.yaml")).stdout).toContain(originalVersion);
  });

  it("`stored: NAME@VERSION` gives the edited result, and does not change the latest version", async () => {
    const { stdout } = await runStored({ stored: `other@${editedVersion}` });
    expect(stdout).toContain(
      `mean ${editedRun.results.metaSignature.heldOut[0].meanConcordance.value.toFixed(3)}`,
    );
    expect(stdout).toContain(`other@${editedVersion}`);
    expect(await getVersion("other")).toBe(originalVersion);
  });

  it("`project-stored` scores the original, and states its version", async () => {
    const { projections } = await runJson(`project-stored ${restoredRun.runId}`);
    expect(
      projections.find((row) => row.model === "factors" && row.study === "other"),
    ).toMatchObject({
      studyVersion: originalVersion,
      risk: { concordance: { value: originalRun.results.meanConcordance } },
    });
    const { header, rows } = readTsv(path("projected/studies.tsv"));
    const row = rows.find(([, study]) => study === "other");
    expect(row[header.indexOf("study_version")]).toBe(originalVersion);
  });

  it("`project-stored` never resolves a study name to a superseded training version", async () => {
    const { projections } = await runJson(`project-stored ${editedRun.runId} --out edited`);
    const row = projections.find((row) => row.model === "factors" && row.study === "other");
    expect(row.risk).toBeUndefined();
    expect(row.note).toContain(originalVersion);
    expect(await getVersion("other")).toBe(originalVersion);
  });
});

describe("a run name shared by several runs", () => {
  it("is compared with the latest other run", async () => {
    const { first, second } = await runJson("query diff tiny tiny");
    expect(second.runId).not.toBe(first.runId);
    expect(await attempt(`query diff ${first.runId} ${first.runId}`)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("compared with itself"),
    });
  });

  it("resolves to the latest run in `status`, even if it failed", async () => {
    writeAnalysis("failing.yaml", {
      ...analysis,
      factors: { studies: ["tumours"], anchors: ["NONE"] },
    });
    expect((await attempt("run failing.yaml")).status).toBe(2);
    expect((await runJson("status tiny")).runs).toMatchObject([{ state: "failed" }]);
  });

  it.each([
    ["delete", "a"],
    ["cancel", "2024"],
  ])("is rejected by `%s`, even if it is a prefix of the run's id", async (command, name) => {
    const runId = `${name.padEnd(8, "0")}-0000-4000-8000-000000000000`;
    await insertRun(runId, name);
    expect(await attempt(`${command} ${name}`)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("is a name"),
    });
    expect((await runJson(`status ${runId}`)).runs).toMatchObject([{ state: "interrupted" }]);
  });
});

function insertRun(runId, name) {
  return runSql(
    path(".metafactor/database"),
    `INSERT INTO run (id, name, workflow, input_json, version, state, lease_owner, lease_expires_at)
    VALUES ('${runId}', '${name}', 'analysis', '{}', '1', 'interrupted', '', now())`,
  );
}
