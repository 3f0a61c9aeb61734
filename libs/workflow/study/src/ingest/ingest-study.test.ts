import { hash } from "node:crypto";
import { readAnalysis, submitAnalysis } from "@metafactor/analysis";
import { expect, it } from "vitest";
import { prepareStudies } from "../prepare-studies";
import {
  createExpressionText,
  SAMPLE_IDS,
  createExpressionRow,
  createSampleTable,
  createStudyYaml,
  formatTsv,
} from "../test/prepare";

const MATRIX_TASKS = ["ingest.parse", "ingest.normalize", "ingest.select-genes"];
const OUTCOME = "outcome: { time: t, unit: years, event: e }";
const FILES = {
  "x.tsv":
    createExpressionText(["A", "B", "C", "AFFX-1"]) +
    formatTsv(createExpressionRow("D", 7).fill("NA", 2, 3)),
  "s.tsv": createSampleTable({
    t: "1 2 3 4 5 6 7 8",
    e: "1 0 1 0 1 0 1 1",
    dose: "3 1 4 1 5 9 2 6",
    arm: "a a a a b b b b",
    site: "x y x y x y x y",
    rare: "n n n n n n y y",
  }),
};

/** Returns a function that prepares an analysis and lists the tasks that were not memoised. */
function createMemoizedPreparer(files = FILES) {
  const [values, outputs] = [new Map(), new Map()];
  const load = async ({ blob }) => values.get(blob);
  const save = async (value) => {
    const blob = hash("sha256", JSON.stringify(value));
    values.set(blob, value);
    return { blob };
  };
  return async (yaml) => {
    const executed = [];
    const run = (task, input) =>
      outputs.getOrInsertComputed(JSON.stringify([task.kind, input]), () => {
        executed.push(task.kind);
        return task.run(input, { load, save });
      });
    const analysis = await submitAnalysis(readAnalysis("a.yaml", yaml), (path) =>
      save(Buffer.from(files[path])),
    );
    const { studies } = await prepareStudies(run, analysis);
    const matrixTasks = executed.filter((kind) => MATRIX_TASKS.includes(kind));
    return { executed, matrixTasks, matrix: await load(studies[0].expression) };
  };
}

const formatSignature = (condition) => `signatures: { a: { terms: { on: { ${condition} } } } }`;
const FACTORS = "factors: { studies: a, anchors: A }";

it.each([
  ["a design", formatSignature("arm: b")],
  ["a covariate", `${FACTORS}\nsurvival: { covariates: dose }`],
  ["a subgroup", `${FACTORS}\nvalidation: { subgroups: site }`],
])("does not parse, normalise or impute again for %s", async (_, sections) => {
  const prepare = createMemoizedPreparer();
  const keys = `${OUTCOME}\n    normalize: [quantile]`;
  const first = await prepare(createStudyYaml(keys));
  expect(first.matrixTasks).toEqual(MATRIX_TASKS);
  const second = await prepare(createStudyYaml(keys, sections));
  expect(second.executed).toContain("ingest.samples");
  expect(second.executed).not.toContain("ingest.annotate");
  expect(second.matrixTasks).toEqual([]);
  expect(second.matrix).toBe(first.matrix);
});

it("repeats only the gene selection for another joinBy", async () => {
  const prepare = createMemoizedPreparer();
  await prepare(createStudyYaml());
  expect((await prepare(createStudyYaml("", "joinBy: feature"))).matrixTasks).toEqual([
    "ingest.select-genes",
  ]);
});

it("normalises counts again only if a design changes the count filter", async () => {
  const counts = formatTsv(
    ["id", ...SAMPLE_IDS],
    ["A", 100, 220, 130, 400, 150, 260, 170, 380],
    ["B", 900, 810, 720, 630, 540, 450, 360, 270],
    ["C", 0, 0, 0, 0, 0, 0, 90, 80],
  );
  const prepare = createMemoizedPreparer({ ...FILES, "x.tsv": counts });
  const prepareDesign = (condition) =>
    prepare(createStudyYaml("normalize: [log-cpm]", formatSignature(condition)));
  expect((await prepareDesign("arm: b")).matrix.rowIds).toEqual(["A", "B"]);
  expect((await prepareDesign("site: y")).matrixTasks).toEqual([]);
  const { matrixTasks, matrix } = await prepareDesign("rare: y");
  expect(matrixTasks).toEqual(["ingest.normalize", "ingest.select-genes"]);
  expect(matrix.rowIds).toEqual(["A", "B", "C"]);
});

it("does not modify the parsed matrix when it normalises", async () => {
  const prepare = createMemoizedPreparer();
  await prepare(createStudyYaml("normalize: [median-center]"));
  const { matrixTasks, matrix } = await prepare(createStudyYaml());
  expect(matrixTasks).not.toContain("ingest.parse");
  expect(matrix).toEqual((await createMemoizedPreparer()(createStudyYaml())).matrix);
});

it("locates an invalid value in its file after samples are excluded", async () => {
  const text = createExpressionText() + formatTsv(createExpressionRow("D", 7).fill(45000, 6, 7));
  const prepare = createMemoizedPreparer({ ...FILES, "x.tsv": text });
  await expect(prepare(createStudyYaml("select: { arm: b }"))).rejects.toThrow(
    /x.tsv, line 5, column s6: The value 45000/,
  );
});
