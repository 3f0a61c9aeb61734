import { readAnalysis, submitAnalysis } from "@metafactor/analysis";
import { writeMatrix, writeTable } from "@metafactor/formats";
import { RandomGenerator } from "@metafactor/mcmc";
import { drawMetaStudies, createNullModules } from "@metafactor/simulate";
import { createInlineRunner } from "@metafactor/task";
import { stringify } from "yaml";
import { runAnalysisStages } from "../analysis-stages";
import { createAnalysisWorkflow } from "../analysis-workflow";
import { checkStudies } from "../check-studies";
import { summarizeTask } from "../outputs/report/summary";

const PLAN = {
  commonGenes: 60,
  partialGenes: 60,
  patients: [70, 80, 90],
  modules: [{ share: 0.2, effect: 1, switched: true }, ...createNullModules(2)],
};

const store = createInlineRunner();
const [refs, outputs] = [new Map(), new Map()];

/** Like a workspace, this addresses values by content and memoises tasks. */
export const testContext = {
  load: store.load,
  async save(value) {
    const key = JSON.stringify(value, (_, part) =>
      ArrayBuffer.isView(part)
        ? Buffer.from(part.buffer, part.byteOffset, part.byteLength).toString("base64")
        : part,
    );
    if (!refs.has(key)) refs.set(key, store.save(value));
    return refs.get(key);
  },
};
export function runCachedTask(task, input) {
  const key = JSON.stringify([task.kind, input]);
  if (!outputs.has(key))
    outputs.set(key, store.run({ run: (input) => task.run(input, testContext) }, input));
  return outputs.get(key);
}

/** Three small studies, after `edit` has changed them or their analysis file. */
export async function submitTestAnalysis(edit = () => {}) {
  const { studies, modules } = drawMetaStudies(PLAN, new RandomGenerator("pipeline"));
  const content = {
    studies: Object.fromEntries(
      studies.map(({ name, files, unit }) => [
        name,
        { ...files, outcome: { time: unit, unit, event: "relapse" } },
      ]),
    ),
    metaSignature: { studies: studies.map(({ name }) => name), sizes: [5, 10, 20], strata: "node" },
    geneSets: "sets.gmt",
  };
  const files = {
    "sets.gmt": modules.map(({ name, genes }) => `${[name, "", ...genes].join("\t")}\n`).join(""),
  };
  edit({ content, studies, files });
  content.validation = { randomSignatures: 50, ...content.validation };
  for (const { files: paths, expression, samples } of studies) {
    files[paths.expression] = [...writeMatrix(expression, "gene")].join("");
    files[paths.samples] = [...writeTable(samples.header, samples.rows)].join("");
  }
  const analysis = await submitAnalysis(readAnalysis("a.yaml", stringify(content)), (path) =>
    testContext.save(Buffer.from(files[path])),
  );
  return { analysis, modules, inputs: files };
}

/** Adds a stage that depends on the outcome, in each study's own coding. The second study lacks it. */
export function addCovariates({ studies }) {
  const random = new RandomGenerator("covariates");
  const codings = [["Stage IA", "Stage IIB", "Stage IIIC"], undefined, ["1", "2", "3"]];
  studies.forEach(({ samples: { header, rows } }, study) => {
    if (!codings[study]) return;
    const eventColumn = header.indexOf("relapse");
    header.push(study === 0 ? "figo_stage" : "stage");
    for (const row of rows)
      row.push(codings[study][Number(row[eventColumn]) + Number(random.drawUniform() < 0.5)]);
  });
}

export const checkTestAnalysis = async (edit) =>
  checkStudies(runCachedTask, (await submitTestAnalysis(edit)).analysis);

/** The headline results, without the cost of the report, the tables and the model files. */
export async function summarizeTestAnalysis(edit) {
  const { analysis } = await submitTestAnalysis(edit);
  return runCachedTask(summarizeTask, await runAnalysisStages(runCachedTask, analysis));
}

export async function runTestAnalysis(edit) {
  const { analysis, ...known } = await submitTestAnalysis(edit);
  const { result, records } = await createAnalysisWorkflow("0.0.0")(runCachedTask, analysis);
  const files = Object.fromEntries(
    await Promise.all(
      result.files.map(async ({ path, content }) => [path, Buffer.from(await store.load(content))]),
    ),
  );
  const table = (path) => {
    const [header, ...rows] = files[path]
      .toString()
      .trimEnd()
      .split("\n")
      .map((line) => line.split("\t"));
    return rows.map((row) => Object.fromEntries(header.map((name, index) => [name, row[index]])));
  };
  return {
    ...result,
    ...known,
    files,
    table,
    load: store.load,
    records: await store.load(records),
  };
}
