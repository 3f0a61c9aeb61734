// Benchmark inputs, all derived from `simulate --size paper`.
import {
  addScaledVector,
  getColumn,
  createMatrix,
  computeDotProduct,
  type Matrix,
  createMatrixFromRows,
  createIndexMap,
  createRange,
  getRow,
  getRows,
  selectRows,
  standardizeRows,
  transpose,
} from "@metafactor/matrix";
import { computeArtifactControls, imputeMissingValues } from "@metafactor/normalize";
import { simulateStudies, type SimulatedStudy, type Simulation } from "@metafactor/simulate";

export interface PreparedExpression {
  /** The imputed expression matrix, without control probes. */
  expression: Matrix;
  controls: Matrix;
}

export function createPaperSimulation(): Simulation {
  return simulateStudies({ size: "paper", seed: 1 });
}

export function getColumnByName({ samples }: SimulatedStudy, name: string) {
  return samples.rows.map((row) => row[samples.header.indexOf(name)]);
}

/**
 * Imputes a study's missing values, and derives `controlCount` artefact controls from its control
 * probes.
 */
export function prepareExpression(
  { expression }: SimulatedStudy,
  controlCount: number,
): PreparedExpression {
  const rows = createRange(expression.rowIds.length);
  const isControl = (row: number) => expression.rowIds[row].startsWith("AFFX");
  const genes = rows.filter((row) => !isControl(row));
  return {
    expression: imputeMissingValues(expression, genes),
    controls: computeArtifactControls(selectRows(expression, rows.filter(isControl)), controlCount)
      .controls,
  };
}

/** Returns the experiment's design matrix, terms × samples. */
export function getDesign({ studies: [experiment], analysis }: Simulation): Matrix {
  type Signatures = Record<string, { terms: Record<string, object> }>;
  const { terms } = (analysis.signatures as Signatures)[experiment.name];
  const samples = experiment.expression.columnIds;
  const rows = Object.values(terms).map((condition) =>
    samples.map((_, sample) =>
      Number(
        Object.entries(condition).every(
          ([column, value]) => getColumnByName(experiment, column)[sample] === value,
        ),
      ),
    ),
  );
  return createMatrixFromRows(Object.keys(terms), samples, rows);
}

/** Returns the true factor scores of the discovery cohort, factors × samples. */
export function getTrueScores({ truth }: Simulation): Matrix {
  return transpose(truth.scores[0].scores);
}

const MODEL_VARIABLES = 500;

/**
 * Builds a model like the result of a search: the true factors add their largest-loading probes in
 * round-robin order. The first round adds the founders, the probes that load least on other
 * factors.
 */
export function buildFactorModel(simulation: Simulation): PreparedExpression & { planted: Matrix } {
  const { loadings } = simulation.truth;
  const { expression, controls } = prepareExpression(simulation.studies[1], 4);
  const explained = getRows(loadings).map((row) => computeDotProduct(row, row));
  const rankings = loadings.columnIds.map((_, factor) => {
    const factorLoadings = getColumn(loadings, factor);
    const members = createRange(factorLoadings.length).filter(
      (probe) => factorLoadings[probe] !== 0,
    );
    const computeSpecificity = (probe: number) =>
      2 * factorLoadings[probe] * factorLoadings[probe] - explained[probe];
    const [founder] = members.sort((a, b) => computeSpecificity(b) - computeSpecificity(a));
    return [
      founder,
      ...members.sort((a, b) => Math.abs(factorLoadings[b]) - Math.abs(factorLoadings[a])),
    ];
  });
  const roundRobin = createRange(MODEL_VARIABLES).flatMap((round) =>
    rankings.flatMap((ranking) => ranking.slice(round, round + 1)),
  );
  const probes = [...new Set(roundRobin)].slice(0, MODEL_VARIABLES);
  return {
    expression: standardizeRows(selectRows(expression, probes)),
    controls,
    planted: getTrueScores(simulation),
  };
}

/** Each anchor term's score in a cohort, with the planted effects as the probes' weights. */
export function computeTrueSignatureScores({ truth }: Simulation, expression: Matrix): Matrix {
  const indexById = createIndexMap(expression.rowIds);
  const terms = truth.anchors.map(({ term }) => term);
  const signatures = createMatrix(terms, expression.columnIds);
  truth.effects.rowIds.forEach((probe, index) => {
    const values = getRow(expression, indexById.get(probe)!);
    const effects = getRow(truth.effects, index);
    getRows(signatures).forEach((score, term) => addScaledVector(score, values, effects[term]));
  });
  return signatures;
}

export function formatDimensions({ rowIds, columnIds }: Matrix): string {
  return `${rowIds.length.toLocaleString("en")} × ${columnIds.length.toLocaleString("en")}`;
}
