import { selectRows } from "@metafactor/matrix";
import { expect, it, onTestFinished, vi } from "vitest";
import { runAnalysisStages } from "../analysis-stages";
import {
  checkTestAnalysis,
  runCachedTask,
  runTestAnalysis,
  submitTestAnalysis,
} from "../test/meta-analysis";

/** Adds a small factor workflow on cdna, and selects `methods`. */
function selectMethods({ content, files }, methods) {
  content.geneLists = { module: { file: "sets.gmt", set: files["sets.gmt"].split("\t")[0] } };
  content.factors = { studies: "cdna", restarts: 1, maxVariables: 30, gaussian: true };
  content.survival = { iterations: 50 };
  content.validation = { folds: 2, randomSignatures: 10, baselines: "module" };
  content.metaSignature.methods = methods;
}

const edits = {
  "complete studies": () => {},
  "a binary outcome": ({ content }) => (content.studies.inkjet.outcome = { event: "relapse" }),
  "normal tissue and repeated patients": ({ content, studies: [, { samples }] }) => {
    samples.header.push("tissue", "patient");
    samples.rows.forEach((row, i) =>
      row.push(i < 70 ? "tumour" : "normal", `p${i < 20 ? i >> 1 : i}`),
    );
    content.studies.inkjet.normal = { tissue: "normal" };
  },
  "a study of three genes": ({ studies: [, , study] }) => {
    study.expression = selectRows(study.expression, [0, 1, 2]);
  },
};

it.each(
  [["factor-model"], ["poe"], ["factors", "cox"]].flatMap((methods) =>
    Object.keys(edits).map((name) => [methods, name]),
  ),
)("tests %j beside the factor workflow, with %s", async (methods, name) => {
  const { table, files, headlines } = await runTestAnalysis((parts) => {
    selectMethods(parts, methods);
    edits[name](parts);
  });
  const heldOut = headlines.metaSignature.heldOut.map(({ method }) => method);
  expect(heldOut).toContain(methods.at(-1));
  const predictions = table("predictions.tsv");
  const keys = predictions.map((row) => [row.method, row.resampling, row.study, row.sample].join());
  expect(new Set(keys).size).toBe(keys.length);
  for (const method of heldOut) {
    const rows = predictions.filter(
      (row) => row.method === method && row.resampling === "held-out",
    );
    expect(new Set(rows.map(({ study }) => study)).size).toBe(3);
  }
  expect(
    files["report.html"].toString().match(/.{0,40}(NaN|undefined|Infinity|\[object)/)?.[0],
  ).toBeUndefined();
});

it("rejects factor-model if a training set would have only binary outcomes", () =>
  expect(
    checkTestAnalysis((parts) => {
      selectMethods(parts, ["factor-model"]);
      for (const name of ["inkjet", "spotted"])
        parts.content.studies[name].outcome = { event: "relapse" };
    }),
  ).rejects.toThrow("factor-model needs follow-up times in every training set"));

it("warns if only the factor model's study has enough events for `folds`", async () => {
  const { warnings, table } = await runTestAnalysis((parts) => {
    selectMethods(parts, ["cox"]);
    parts.content.metaSignature.studies = ["inkjet", "spotted"];
    parts.content.validation.folds = 4;
    for (const { samples } of parts.studies.slice(1)) {
      const column = samples.header.indexOf("relapse");
      samples.rows.forEach((row, index) => (row[column] = Number(index < 3)));
    }
  });
  expect(warnings.join()).toContain("The meta-signature is not cross-validated");
  const rows = table("predictions.tsv").filter(({ method }) => method === "cox");
  expect(new Set(rows.map(({ resampling }) => resampling))).toEqual(new Set(["held-out"]));
});

it("fits no learner again after a change of `validation.covariates`", async () => {
  async function listLearnerTasks(covariates) {
    const { analysis } = await submitTestAnalysis(({ content }) => {
      content.metaSignature.methods = ["recommended", "standardized"];
      content.validation = { covariates, randomSignatures: 0 };
    });
    const tasks = new Set();
    await runAnalysisStages((task, input) => {
      if (task.kind.startsWith("learner.")) tasks.add(JSON.stringify([task.kind, input]));
      return runCachedTask(task, input);
    }, analysis);
    return tasks;
  }
  const expected = await listLearnerTasks(["node"]);
  expect(expected.size).toBeGreaterThan(0);
  expect(await listLearnerTasks([])).toEqual(expected);
});

it.each(["pipeline.gene-overlap", "resampling.folds"])(
  "leaves no rejection unhandled if a run is cancelled during %s",
  async (kind) => {
    const { analysis } = await submitTestAnalysis(({ content }) => {
      content.metaSignature.methods = ["factors"];
      content.validation = { folds: 2 };
    });
    const listener = vi.fn();
    process.on("unhandledRejection", listener);
    onTestFinished(() => void process.off("unhandledRejection", listener));
    const waitForEventLoop = () => new Promise(setImmediate);
    const run = async (task, input) => {
      if (task.kind === kind) await waitForEventLoop();
      if ([kind, "ingest.pool-for-factors"].includes(task.kind)) throw new Error("Cancelled");
      return runCachedTask(task, input);
    };
    await expect(runAnalysisStages(run, analysis)).rejects.toThrow("Cancelled");
    await waitForEventLoop();
    expect(listener).not.toHaveBeenCalled();
  },
);

it.each([
  [
    /use "\(pooled\)" for all studies together/,
    ({ content }) => {
      content.studies["(pooled)"] = content.studies.cdna;
      content.metaSignature.studies[0] = "(pooled)";
    },
  ],
  ...["ridge", "module (sign-flipped)"].map((name) => [
    `use "${name}" for a method`,
    (parts) => {
      selectMethods(parts, ["cox"]);
      parts.content.geneLists[name] = parts.content.geneLists.module;
      parts.content.validation.baselines = ["module", name];
    },
  ]),
])("rejects a reserved name: %s", (message, edit) =>
  expect(checkTestAnalysis(edit)).rejects.toThrow(message),
);
