import { readAnalysis, submitAnalysis } from "@metafactor/analysis";
import { createInlineRunner } from "@metafactor/task";
import { prepareStudies } from "../prepare-studies";

export const SAMPLE_IDS = ["s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8"];

export const formatTsv = (...rows) => rows.map((row) => `${row.join("\t")}\n`).join("");
export const createNamedFile = (name, text) => ({ name, bytes: Buffer.from(text) });
export const createExpressionRow = (id, seed, samples = SAMPLE_IDS) => [
  id,
  ...samples.map((_, j) => (8 + Math.sin(seed * (j + 1))).toFixed(3)),
];

export function createExpressionText(genes = ["A", "B", "C"], samples = SAMPLE_IDS) {
  return formatTsv(
    ["id", ...samples],
    ...genes.map((gene, i) => createExpressionRow(gene, i + 1, samples)),
  );
}

/** Formats a sample table. Each value of `columns` is a string of space-separated cells. */
export function createSampleTable(columns, ids = SAMPLE_IDS) {
  const cells = Object.values(columns).map((words) => words.split(" "));
  return formatTsv(
    ["id", ...Object.keys(columns)],
    ...ids.map((id, i) => [id, ...cells.map((column) => column[i])]),
  );
}

/** Prepares an analysis, and loads every reference of its first study. */
export async function prepareTestAnalysis(yaml, files) {
  const { run, load, save } = createInlineRunner();
  const all = { "x.tsv": createExpressionText(), ...files };
  const inputs = [];
  const analysis = await submitAnalysis(readAnalysis("a.yaml", yaml), (path) =>
    save(Buffer.from(all[path])),
  );
  const prepared = await prepareStudies(
    (task, input) => (inputs.push(input), run(task, input)),
    analysis,
  );
  const loadAll = async (parts) =>
    Object.fromEntries(
      await Promise.all(
        Object.entries(parts).map(async ([key, part]) => [
          key,
          part?.blob ? await load(part) : part,
        ]),
      ),
    );
  const study = await loadAll(prepared.studies[0]);
  return {
    ...prepared,
    ...study,
    design: study.design && (await loadAll(study.design)),
    inputs,
    warnings: study.summary.warnings.join("\n"),
  };
}

/** YAML for one study named `a`. `keys` is inserted at line 5, and `sections` at line 6. */
export function createStudyYaml(keys = "", sections = "") {
  return `studies:\n  a:\n    expression: x.tsv\n    samples: s.tsv\n    ${keys}\n${sections}`;
}
