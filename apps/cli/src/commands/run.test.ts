import { createHash } from "node:crypto";
import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { writeMinimalStudies } from "../test/minimal-studies";
import { expectSameResults, listFiles, readTsv, createSandbox } from "../test/command";

const { path, attempt, succeed, signalAt } = createSandbox();
const readSummary = (out) => JSON.parse(readFileSync(path(out, "summary.json"), "utf8"));
const readAnalysis = (file = "data/analysis.yaml") => parse(readFileSync(path(file), "utf8"));
let firstRun;

/** Writes a copy of the analysis file `original`, modified by `edit`, in the same directory. */
function writeVariant(name, edit, original = "data/analysis.yaml") {
  const content = readAnalysis(original);
  edit(content);
  const file = join(dirname(original), name);
  writeFileSync(path(file), stringify(content));
  return file;
}

beforeAll(async () => {
  await succeed("simulate --size small --out data");
  writeVariant("analysis.yaml", (content) => {
    // manual.test.ts runs every stage with its default number of iterations.
    const chains = { chains: 2, maxSweeps: 200 };
    Object.assign(content.signatures.experiment, chains);
    Object.assign(content.factors, chains, { restarts: 3 });
    Object.assign(content.metaSignature, chains);
    content.survival.iterations = 200;
    content.validation.randomSignatures = 100;
  });
  firstRun = await succeed("run data/analysis.yaml --out first");
  writeMinimalStudies(path("few"));
}, 400_000);

describe("run", () => {
  it("writes every result, and ends with the report's path", () => {
    const headers = {
      "dropped.tsv": "study feature reason",
      "duplicates.tsv": "study_a sample_a study_b sample_b correlation",
      ...Object.fromEntries(
        ["meta", "validation"].flatMap((directory) =>
          ["performance", "clinical-gain", "random-signatures", "horizon", "subgroups"].map(
            (name) => [`${directory}/${name}.tsv`, "study test"],
          ),
        ),
      ),
      "enrichment.tsv": "list kind collection set",
      "factors/experiment-scores.tsv": "study sample F1",
      "factors/factors.tsv": "factor founder size anchor_correlation stability",
      "factors/loadings.tsv": "feature F1 F2",
      "factors/noise.tsv": "feature noise_variance",
      "factors/probability.tsv": "feature F1 F2",
      "factors/scores.tsv": "sample F1 F2",
      "meta/concordance.tsv": "method study patients events concordance",
      "meta/errors.tsv": "scale size percentile error",
      "meta/factors.tsv": "factor size stability probability hazard_ratio genes",
      "meta/held-out.tsv": "method study sample years event risk survival_5y",
      "meta/model-weights.tsv": "gene weight",
      "meta/odds-ratios.tsv": "trained_on scale study size",
      "meta/other-signatures.tsv": "trained_on scale gene weight",
      "meta/panel.tsv": "gene weight symbol selection_frequency",
      "meta/panel-selections.tsv": "gene symbol selection_frequency",
      "meta/panel-sizes.tsv": "size concordance standard_error lower upper",
      "meta/coefficients.tsv": "method covariate level",
      "meta/signature.tsv": "gene weight",
      "meta/strata.tsv": "variable level method",
      ...Object.fromEntries(
        readAnalysis().metaSignature.studies.map((name) => [
          `poe/${name}.tsv`,
          `feature ${name}_001`,
        ]),
      ),
      "metrics.tsv":
        "method resampling study subgroup horizon_years metric reference_method value standard_error lower upper",
      "predictions.tsv": "method resampling study sample years event risk survival_5y",
      "signatures/effect.tsv": "feature acidosis_4h",
      "signatures/probability.tsv": "feature acidosis_4h",
      "signatures/scores.tsv": "study sample acidosis_4h",
      "survival/expression-inclusion.tsv": "covariate probability",
      "survival/expression-models.tsv": "log_score covariates",
      "survival/inclusion.tsv": "covariate probability",
      "survival/models.tsv": "log_score covariates",
      "validation/factors.tsv": "study factor kind coverage hazard_ratio",
      "validation/risk.tsv": "study sample years event risk survival_5y",
      "validation/scores.tsv": "study sample F1",
    };
    const models = ["poe", "standardized", "cox", "ridge", "factors", "clinical"].map(
      (method) => `models/${method}.mfm`,
    );
    const others = [
      ...models,
      "factors/model.mfm",
      "meta/model.mfm",
      "meta/panel.mfm",
      "meta/combined.mfm",
      "report.html",
      "summary.json",
    ];
    expect(listFiles(path("first"))).toEqual([...Object.keys(headers), ...others].sort());
    for (const [file, expectedHeader] of Object.entries(headers)) {
      const { header, rows } = readTsv(path("first", file));
      expect(header.slice(0, expectedHeader.split(" ").length).join(" ")).toBe(expectedHeader);
      const widths = new Set(rows.map((row) => row.length));
      expect(widths).toEqual(new Set(file === "duplicates.tsv" ? [] : [header.length]));
    }
    expect(readTsv(path("first/validation/risk.tsv")).rows).toHaveLength(220);
    expect(readTsv(path("first/survival/inclusion.tsv")).ids).toContain("node");
    expect(readTsv(path("first/survival/expression-inclusion.tsv")).ids).not.toContain("node");
    expect(firstRun.stdout).toMatch(/Report: .*first.report\.html\n$/);
  });

  it("finds the simulated gene sets enriched in both workflows", () => {
    const { enrichment } = readSummary("first").results;
    const topSets = Object.fromEntries(enrichment.map(({ list, set }) => [list, set]));
    expect(topSets).toMatchObject({
      cox: "genes_of_module_01",
      acidosis_4h: "genes_of_acidosis_4h",
      F1: "genes_of_true_01",
    });
  });

  it("records its inputs and its warnings", () => {
    const { inputs, warnings, seed, tasks, stages } = readSummary("first");
    const bytes = readFileSync(path("data", readAnalysis().studies.discovery.expression));
    expect(inputs.map(({ sha256 }) => sha256)).toContain(
      createHash("sha256").update(bytes).digest("hex"),
    );
    expect(warnings.length).toBeGreaterThan(0);
    for (const warning of warnings) expect(firstRun.stderr).toContain(warning);
    expect([seed, tasks.reused]).toEqual([1, 0]);
    expect(stages.map(({ name }) => name)).toContain("factor search");
  });

  it("counts a signature's genes as the report does", () => {
    const report = readFileSync(path("first/report.html"), "utf8");
    for (const { term, genes } of readSummary("first").results.signatures) {
      expect(report).toMatch(new RegExp(` ${genes} (respond )?to ${term}\\b`));
    }
  });

  it("reuses every task the second time", async () => {
    const { stdout } = await succeed("run data/analysis.yaml --out second --json");
    expect(JSON.parse(stdout).tasks).toEqual({
      computed: 0,
      reused: readSummary("first").tasks.computed,
    });
    expectSameResults(path("first"), path("second"));
  });

  it("produces the same bytes on one thread, after SIGINT and after SIGKILL", async () => {
    await succeed("run few/brief.yaml --out unbroken --threads 2");
    const commandLine = "run few/brief.yaml --out resumed --workspace fresh --threads 1";
    const interrupted = await signalAt("signatures: started", "SIGINT", commandLine);
    expect(interrupted).toMatchObject({ status: 1, stdout: "" });
    expect((await signalAt("factor fit: started", "SIGKILL", commandLine)).signal).toBe("SIGKILL");
    expect(existsSync(path("resumed"))).toBe(false);

    await succeed(commandLine);
    const { stages, tasks } = readSummary("resumed");
    expect(stages.find(({ name }) => name === "factor search").computed).toBe(0);
    expect(tasks.computed).toBeGreaterThan(0);
    expectSameResults(path("unbroken"), path("resumed"));
  });

  it("lets two commands share a workspace", async () => {
    const shorten = ({ survival }) => (survival.iterations = 9000);
    const file = writeVariant("shorter.yaml", shorten, "few/brief.yaml");
    await Promise.all(["left", "right"].map((out) => succeed(`run ${file} --out ${out}`)));
    expectSameResults(path("left"), path("right"));
    const getComputedCount = (out) => readSummary(out).tasks.computed;
    expect(getComputedCount("left") + getComputedCount("right")).toBeGreaterThan(0);
    await succeed(`run ${file} --out left`);
    expect(getComputedCount("left")).toBe(0);
  });

  it("removes the results of an earlier run, and nothing else", async () => {
    cpSync(path("first"), path("reused"), { recursive: true });
    writeFileSync(path("reused/factors/notes.txt"), "mine");
    appendFileSync(path("reused/survival/models.tsv"), "a remark\n");
    const file = writeVariant("signatures.yaml", (content) => {
      for (const key of ["factors", "survival", "validation", "metaSignature", "geneSets"])
        delete content[key];
      content.studies = { experiment: content.studies.experiment };
    });
    const { stderr } = await succeed(`run ${file} --out reused`);
    expect(listFiles(path("reused"))).toEqual([
      "dropped.tsv",
      "factors/notes.txt",
      "report.html",
      ...["effect", "probability", "scores"].map((name) => `signatures/${name}.tsv`),
      "summary.json",
      "survival/models.tsv",
    ]);
    expect(stderr).toMatch(/models.tsv is from an earlier run/);
  });

  it("runs from an anchor gene without an experiment or outcome, with a path-like study name", async () => {
    const [gene] = JSON.parse(readFileSync(path("data/truth/truth.json"))).prognostic.probes;
    const file = writeVariant("bare.yaml", (content) => {
      for (const key of ["signatures", "survival", "validation", "metaSignature", "geneSets"])
        delete content[key];
      content.studies = { "../cohort": { ...content.studies.discovery, outcome: undefined } };
      content.factors = { studies: ["../cohort"], anchors: [gene], restarts: 2, maxVariables: 20 };
    });
    await succeed(`run ${file} --out bare/results`);
    const directories = new Set(
      listFiles(path("bare")).map((file) => file.replace(/\/[^/]*$/, "")),
    );
    expect([...directories]).toEqual(["results", "results/factors"]);
    expect(listFiles(path("bare/results/factors"))).toEqual([
      "factors.tsv",
      "loadings.tsv",
      "model.mfm",
      "noise.tsv",
      "probability.tsv",
      "scores.tsv",
    ]);
    const scores = readTsv(path("bare/results/factors/scores.tsv"));
    expect(scores.ids).toEqual(readTsv(path("first/factors/scores.tsv")).ids);
    expect(scores.column("F1").every(Number.isFinite)).toBe(true);
    const { studies, validation, appraisals } = readSummary("bare/results").results;
    expect(studies.map(({ name }) => name)).toEqual(["../cohort"]);
    expect([validation, appraisals]).toEqual([[], []]);
  });
});

describe("project", () => {
  it.each(["validation_full", "validation_half"])(
    "reproduces the risk scores of %s",
    async (study) => {
      const { expression, features } = readAnalysis().studies[study];
      const expected = readTsv(path("first/validation/risk.tsv"))
        .rows.filter(([name]) => name === study)
        .map(([, sample, , , risk, survival]) => [sample, risk, survival]);
      expect(expected.flat()).not.toContain("NA");
      for (const flag of ["", ` --features data/${features}`]) {
        await succeed(`project first/factors/model.mfm data/${expression} --out scored${flag}`);
        const { header, rows } = readTsv(path("scored/risk.tsv"));
        expect(header).toEqual(["sample", "risk", "survival_5y", "percentile", "risk_group"]);
        expect(rows.map((row) => row.slice(0, 3))).toEqual(expected);
      }
    },
  );

  it("reproduces a held-out study's risk scores with the model of the other studies", async () => {
    const { studies, metaSignature } = readAnalysis();
    const [heldOut, ...others] = metaSignature.studies;
    const file = writeVariant("three.yaml", (content) => {
      for (const key of ["signatures", "factors", "survival", "validation"]) delete content[key];
      content.studies = Object.fromEntries(others.map((name) => [name, studies[name]]));
      content.metaSignature = {
        ...content.metaSignature,
        studies: others,
        methods: ["recommended"],
      };
    });
    await succeed(`run ${file} --out three`);
    await succeed(`project three/meta/model.mfm data/${studies[heldOut].expression} --out held`);
    const expected = readTsv(path("first/meta/held-out.tsv"))
      .rows.filter(([method, study]) => method === "recommended" && study === heldOut)
      .map(([, , sample, , , risk, survival]) => [sample, risk, survival]);
    expect(readTsv(path("held/risk.tsv")).rows.map((row) => row.slice(0, 3))).toEqual(expected);
  });

  it("scores one sample against a reference file, and then against the stored reference", async () => {
    const { expression } = readAnalysis().studies.validation_full;
    const { header, rows } = readTsv(path(`data/${expression}`));
    const lines = [header, ...rows].map(([id, , value]) => `${id}\t${value}\n`);
    writeFileSync(path("one.tsv"), lines.join(""));
    await succeed(
      `project first/factors/model.mfm one.tsv --reference data/${expression} --out one`,
    );
    const name = expression.split("/").at(-1);
    await succeed(
      `project one/model-with-reference.mfm data/${expression} --reference ${name} --out all`,
    );
    const [singleSampleRow] = readTsv(path("one/risk.tsv")).rows;
    expect(Number(singleSampleRow[1])).not.toBeNaN();
    expect(singleSampleRow).toEqual(readTsv(path("all/risk.tsv")).rows[1]);
  });

  it("rejects a file that is not a model", async () => {
    const { status, stderr } = await attempt("project first/report.html data/analysis.yaml");
    expect([status, stderr]).toEqual([2, expect.stringMatching(/report.html: This is not a/)]);
  });
});

describe("input validation", () => {
  const writeInvalidVariant = (name, edit) => writeVariant(name, edit, "few/brief.yaml");
  const findLineNumber = (file, text) =>
    1 +
    readFileSync(path(file), "utf8")
      .split("\n")
      .findIndex((line) => line.includes(text));

  async function expectInputError(file, pattern) {
    for (const command of ["check", "run"]) {
      const { status, stderr } = await attempt(`${command} ${file} --out refused`);
      expect(stderr).toMatch(pattern);
      expect(stderr).not.toMatch(/\n\s+at /);
      expect(status).toBe(2);
    }
    expect(existsSync(path("refused"))).toBe(false);
  }

  it("accepts the simulated analysis", async () => {
    expect((await succeed("check data/analysis.yaml")).stdout).toContain("acidosis_4h");
  });

  it("names a missing file", () => {
    const file = writeInvalidVariant(
      "missing.yaml",
      ({ studies }) => (studies.discovery.features = "gone.tsv"),
    );
    const line = findLineNumber(file, "gone.tsv");
    return expectInputError(
      file,
      new RegExp(`missing.yaml, line ${line}: .*gone.tsv.*Correct the path`),
    );
  });

  it("names an invalid cell", () => {
    const { header, rows } = readTsv(path("few", readAnalysis().studies.discovery.expression));
    rows[5][3] = "high";
    writeFileSync(path("few/bad.tsv"), [header, ...rows].map((row) => row.join("\t")).join("\n"));
    const file = writeInvalidVariant(
      "cell.yaml",
      ({ studies }) => (studies.discovery.expression = "bad.tsv"),
    );
    return expectInputError(file, /bad.tsv, line 7, column \S+: .*"high".*\. [A-Z]/);
  });

  it("names an unknown key", () => {
    const file = writeInvalidVariant("key.yaml", ({ factors }) => (factors.restart = 2));
    const line = findLineNumber(file, "restart:");
    return expectInputError(file, new RegExp(`key.yaml, line ${line}: .*Did you mean "restarts"`));
  });

  it("names a term that collides with a factor name", () => {
    const file = writeInvalidVariant("term.yaml", ({ signatures: { experiment } }) => {
      experiment.terms.F2 = experiment.terms.control_4h;
      delete experiment.terms.control_4h;
    });
    return expectInputError(
      file,
      new RegExp(`line ${findLineNumber(file, "F2:")}: .*"F2" for a factor`),
    );
  });
});
