// The smallest studies in which both workflows detect a signal, with the manual's file names.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createRange } from "@metafactor/matrix";
import { RandomGenerator, deriveSubstream } from "@metafactor/mcmc";

const genes = ["PGK1", "ESR1", "AURKA", ...createRange(27).map((index) => `GENE${index + 4}`)];
/**
 * Module 0 (PGK1) is induced by hypoxia and prognostic, module 1 is ESR1's, and module 2 is noise.
 */
const getModuleIndex = (gene) => gene % 3;

/** Writes an experiment, two cohorts with outcomes, a new cohort and one new patient. */
export function writeTinyStudies(directory) {
  const random = new RandomGenerator(deriveSubstream(1, "tiny"));
  mkdirSync(directory, { recursive: true });
  const writeRows = (name, rows) => {
    const lines = rows.map((row) => `${row.join(name.endsWith(".csv") ? "," : "\t")}\n`);
    writeFileSync(join(directory, name), lines.join(""));
  };
  const writeExpression = (name, samples, noise) =>
    writeRows(name, [
      ["gene", ...samples.map(({ id }) => id)],
      ...genes.map((symbol, gene) => [
        symbol,
        ...samples.map(({ scores }) =>
          (8 + (scores[getModuleIndex(gene)] ?? 0) + noise * random.drawNormal()).toFixed(2),
        ),
      ]),
    ]);
  const writeCohort = (name, prefix, count) => {
    const samples = createRange(count).map((index) => ({
      id: `${prefix}${index + 1}`,
      scores: [random.drawNormal(), random.drawNormal()],
    }));
    writeExpression(name, samples, 0.6);
    return samples.map(({ id, scores }) => {
      const time = -8 * Math.log(random.drawUniform()) * Math.exp(-1.2 * scores[0]);
      const censoringTime = 6 + 4 * random.drawUniform();
      return {
        id,
        years: Math.min(time, censoringTime) + 0.1,
        event: time < censoringTime,
        node: random.drawUniform() < 0.4,
      };
    });
  };

  const cells = createRange(8).map((index) => ({
    id: `C${index + 1}`,
    scores: [index < 4 ? 0 : 2],
  }));
  writeExpression("cells.tsv", cells, 0.2);
  writeRows("cells-design.csv", [
    ["sample", "oxygen", "batch"],
    ...cells.map(({ id }, index) => [id, index < 4 ? "normal" : "low", 1 + (index % 2)]),
  ]);
  writeRows("patients.csv", [
    ["sample", "months", "status", "node"],
    ...writeCohort("tumours.tsv", "T", 44).map(({ id, years, event, node }) => [
      id,
      (12 * years).toFixed(1),
      event ? "relapsed" : "well",
      Number(node),
    ]),
  ]);
  writeRows("other-patients.csv", [
    ["sample", "years", "relapse", "nodal_status"],
    ...writeCohort("other.tsv", "V", 36).map(({ id, years, event, node }) => [
      id,
      years.toFixed(2),
      Number(event),
      Number(node),
    ]),
  ]);
  writeCohort("new.tsv", "N", 24);
  writeCohort("patient.tsv", "P", 1);
}

/**
 * An analysis of the tiny studies with both workflows, and far fewer iterations than the default.
 */
export const tinyAnalysisYaml = `
name: tiny
studies:
  cells: { expression: cells.tsv, samples: cells-design.csv }
  tumours:
    expression: tumours.tsv
    samples: patients.csv
    outcome: { time: months, unit: months, event: status, eventValue: relapsed, endpoint: relapse }
  other:
    expression: other.tsv
    samples: other-patients.csv
    outcome: { time: years, unit: years, event: relapse }
signatures:
  cells: { terms: { hypoxia: { oxygen: low } }, chains: 2, maxSweeps: 350 }
factors: { studies: [tumours], restarts: 2, chains: 2, maxSweeps: 350 }
survival: { iterations: 100 }
validation: { studies: [other], randomSignatures: 20 }
metaSignature: { studies: [tumours, other], sizes: [5, 10], factors: false, chains: 2, maxSweeps: 210 }
`;
