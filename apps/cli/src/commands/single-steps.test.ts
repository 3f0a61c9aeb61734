import { readFileSync, writeFileSync } from "node:fs";
import { writeTable } from "@metafactor/formats";
import { createRange } from "@metafactor/matrix";
import { RandomGenerator, deriveSubstream } from "@metafactor/mcmc";
import { beforeAll, expect, it } from "vitest";
import { readTsv, createSandbox } from "../test/command";

const { path, succeed, attempt } = createSandbox();
const random = new RandomGenerator(deriveSubstream(1, "single steps"));
const PROBES = [...createRange(36).map((index) => `p${index}`), "AFFX-1", "AFFX-2", "AFFX-3"];
const CHAIN_FLAGS = "--chains 2 --max-sweeps 100 --seed 5 --threads 1";

const writeTsv = (name, header, rows) =>
  writeFileSync(path(name), [...writeTable(header, rows)].join(""));
const readText = (name) => readFileSync(path(name), "utf8");

/** Intensities in which 12 probes follow `scores`, with a missing value and a constant probe. */
function writeExpression(name, scores, probes = PROBES) {
  const rows = probes.map((probe, row) => [
    probe,
    ...scores.map((score) => 2 ** (8 + (row < 12 ? score : 0) + 0.3 * random.drawNormal())),
  ]);
  rows[2][3] = NaN;
  rows[20].fill(100, 1);
  writeTsv(`${name}.tsv`, ["id", ...scores.map((_, index) => `${name}${index}`)], rows);
}

function writeCohort(name, probes?) {
  const scores = createRange(30).map(() => random.drawNormal());
  writeExpression(name, scores, probes);
  const rows = scores.map((score, index) => [
    `${name}${index}`,
    5 * Math.exp(-score + 0.3 * random.drawNormal()),
    Number(score + random.drawNormal() > 0),
    ["I", "II", "III"][index % 3],
  ]);
  writeTsv(`${name}-samples.tsv`, ["id", "years", "event", "stage"], rows);
}

async function runAnalysis(name, studyNames, sections) {
  const outcome = { time: "years", unit: "years", event: "event" };
  const studies = studyNames.map((study) => [
    study,
    {
      expression: `${study}.tsv`,
      samples: `${study}-samples.tsv`,
      features: "features.tsv",
      normalize: ["log2"],
      filter: { minRange: 1 },
      ...(study !== "cells" && { outcome }),
    },
  ]);
  const analysis = { seed: 5, studies: Object.fromEntries(studies), ...sections };
  writeFileSync(path(`${name}.yaml`), JSON.stringify(analysis));
  await succeed(`run ${name}.yaml --out ${name} --threads 1`);
}

const STUDY_FLAGS = "--features features.tsv --normalize log2 --min-range 1";

beforeAll(async () => {
  // The last symbols have two probes each.
  const features = PROBES.map((probe, row) => [probe, `G${row < 30 ? row : row - 6}`]);
  writeTsv("features.tsv", ["id", "symbol"], features);
  const doses = createRange(12).map((index) => index % 2);
  writeExpression("cells", doses);
  const design = doses.map((dose, index) => [`cells${index}`, dose]);
  writeTsv("cells-samples.tsv", ["id", "treated"], design);
  writeCohort("a");
  writeCohort("b", PROBES.toSpliced(15, 3));

  const chains = { chains: 2, maxSweeps: 100 };
  await runAnalysis("experiment", ["cells"], {
    signatures: { cells: { terms: { treated: { treated: 1 } }, ...chains } },
  });
  await runAnalysis("cohorts", ["a", "b"], {
    factors: { studies: ["a"], anchors: ["G1"], restarts: 2, ...chains },
    survival: { covariates: ["stage"], iterations: 100 },
    metaSignature: { studies: ["a", "b"], sizes: [5], goodOutcomeYears: 3, ...chains },
    validation: { randomSignatures: 100 },
  });
}, 300_000);

it("regress reproduces the signatures of run", async () => {
  const flags = `--design cells-samples.tsv --study cells ${STUDY_FLAGS} ${CHAIN_FLAGS}`;
  await succeed(`regress cells.tsv ${flags} --out regress`);
  for (const file of ["probability.tsv", "effect.tsv"]) {
    expect(readText(`regress/${file}`)).toBe(readText(`experiment/signatures/${file}`));
  }
});

it("factor reproduces the factor search of run", async () => {
  await succeed(
    `factor a.tsv --anchors G1 --restarts 2 ${STUDY_FLAGS} ${CHAIN_FLAGS} --out factor`,
  );
  for (const file of ["scores.tsv", "loadings.tsv", "probability.tsv", "noise.tsv"]) {
    expect(readText(`factor/${file}`)).toBe(readText(`cohorts/factors/${file}`));
  }
});

it("survival reproduces the model average of run from its factor scores", async () => {
  const [scores, samples] = ["cohorts/factors/scores.tsv", "a-samples.tsv"].map((name) =>
    readTsv(path(name)),
  );
  const rows = scores.rows.map((row, index) => [...row, ...samples.rows[index].slice(1)]);
  const lines = [[...scores.header, ...samples.header.slice(1)], ...rows];
  writeFileSync(path("table.tsv"), lines.map((cells) => cells.join("\t")).join("\n"));
  const flags = "--time years --unit years --event event --iterations 100 --seed 5";
  await succeed(`survival table.tsv ${flags} --out survival`);
  for (const file of ["inclusion.tsv", "models.tsv"]) {
    expect(readText(`survival/${file}`)).toBe(readText(`cohorts/survival/${file}`));
  }
});

it("poe reproduces the transform of run on the common genes", async () => {
  writeFileSync(path("common.txt"), readTsv(path("cohorts/poe/b.tsv")).ids.toReversed().join("\n"));
  await succeed(`poe a.tsv --study a --genes common.txt ${STUDY_FLAGS} ${CHAIN_FLAGS} --out poe`);
  expect(readText("poe/poe.tsv")).toBe(readText("cohorts/poe/a.tsv"));
});

it("normalize drops the features that run drops", async () => {
  const { stdout } = await succeed(`normalize a.tsv ${STUDY_FLAGS} --json --out normalize`);
  const expected = readTsv(path("cohorts/dropped.tsv")).rows.filter(([study]) => study === "a");
  const { dropped } = JSON.parse(stdout);
  expect(dropped.map(({ feature, reason }) => ["a", feature, reason])).toEqual(expected);
});

it.each([
  ["poe a.tsv --min-range 1", /Give `study` with/],
  ["factor a.tsv --factors 1 --min-range 1", /`factors` fits every row/],
])("rejects the options of `%s`", async (command, message) => {
  expect(await attempt(command)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
});
