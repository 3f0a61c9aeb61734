// Residual profiles: each tumor's expression after removing the components that many tumors share.
import {
  addBlock,
  type Arena,
  type MatrixBlock,
  computeCrossProduct,
  computeProduct,
} from "@metafactor/kernels";
import {
  addScaledVector,
  centerVector,
  computeDotProduct,
  type Matrix,
  createIndexMap,
  createRange,
  getRow,
  scaleVector,
  standardizeVector,
  computeSum,
  computeVariance,
} from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";

const MAX_GENES = 1000;
const MAX_COMPONENTS = 20;
/** The minimum numbers of samples and genes per removed component. */
const [SAMPLES_PER_COMPONENT, GENES_PER_COMPONENT] = [5, 10];
const POWER_STEPS = 6;
/** Standard scores are clipped at this value, so that a few genes cannot dominate a correlation. */
const CLIP_SD = 3;
export const BLOCK_ROWS = 128;

/** For each of two studies, its rows for the shared genes with the largest product of variances. */
export function selectSharedRows(studies: Matrix[]): Float64Array[][] {
  const rowsByGene = studies.map(({ rowIds }) => createIndexMap(rowIds));
  const genes = studies[0].rowIds.filter((gene) => rowsByGene[1].has(gene)).sort();
  const rows = studies.map((study, index) =>
    genes.map((id) => getRow(study, rowsByGene[index].get(id)!)),
  );
  const [a, b] = rows.map((studyRows) => studyRows.map((row) => computeVariance(row)));
  const chosen = createRange(genes.length)
    .filter((gene) => a[gene] * b[gene] > 0)
    .sort((g, h) => a[h] * b[h] - a[g] * b[g])
    .slice(0, MAX_GENES);
  return rows.map((studyRows) => chosen.map((gene) => studyRows[gene]));
}

/**
 * For each study, samples × genes with rows of mean 0 and unit norm, so that dot products are
 * correlations. The same components are removed from all studies, so that a patient's two profiles
 * stay comparable.
 */
export function computeResidualProfiles(
  arena: Arena,
  rows: Float64Array[][],
  columns: number[][],
): MatrixBlock[] {
  const allProfiles = arena.allocateBlock32(columns.flat().length, rows[0].length);
  let start = 0;
  const studies = columns.map((studyColumns, study) => {
    const profiles = allProfiles.slice(start, (start += studyColumns.length));
    const scores = new Float64Array(studyColumns.length);
    rows[study].forEach((row, gene) => {
      for (let i = 0; i < scores.length; i++) scores[i] = row[studyColumns[i]];
      standardizeVector(scores);
      for (let i = 0; i < scores.length; i++) {
        const value = Math.max(-CLIP_SD, Math.min(CLIP_SD, scores[i]));
        profiles.values[i * profiles.stride + gene] = value;
      }
    });
    return profiles;
  });
  const maxComponentCount = Math.floor(
    Math.min(allProfiles.rows / SAMPLES_PER_COMPONENT, allProfiles.columns / GENES_PER_COMPONENT),
  );
  if (maxComponentCount > 0)
    arena.withScope(() =>
      removeComponents(allProfiles, Math.min(MAX_COMPONENTS, maxComponentCount)),
    );
  for (let i = 0; i < allProfiles.rows; i++) scaleToUnitNorm(centerVector(allProfiles.getRow(i)));
  return studies;
}

/** The components come from subspace iteration, which never forms a samples × samples matrix. */
function removeComponents(profiles: MatrixBlock, count: number): void {
  const { arena, rows, columns } = profiles;
  const random = new RandomGenerator("components");
  const [axes, scores] = [
    arena.allocateBlock32(count, columns),
    arena.allocateBlock32(count, rows),
  ];
  axes.write(Float32Array.from({ length: count * columns }, () => random.drawNormal()));
  for (let step = 0; step < POWER_STEPS; step++) {
    computeCrossProduct(scores, axes, profiles);
    computeProduct(axes, scores, profiles);
    for (let k = 0; k < count; k++) {
      const axis = axes.getRow(k);
      for (let j = 0; j < k; j++)
        addScaledVector(axis, axes.getRow(j), -computeDotProduct(axis, axes.getRow(j)));
      scaleToUnitNorm(axis);
    }
  }
  // Duplicates can double the largest noise eigenvalue, so only components above twice it are
  // removed.
  computeCrossProduct(scores, axes, profiles);
  const squares = createRange(count).map((k) =>
    computeDotProduct(scores.getRow(k), scores.getRow(k)),
  );
  const residualSquares = computeDotProduct(profiles.values, profiles.values) - computeSum(squares);
  const spectralEdge = Math.sqrt(rows) + Math.sqrt(columns);
  const noise =
    (spectralEdge * spectralEdge * residualSquares) / ((rows - count) * (columns - count));
  squares.forEach((square, k) => square < 2 * noise && axes.getRow(k).fill(0));

  for (let start = 0; start < rows; start += BLOCK_ROWS) {
    const batch = profiles.slice(start, Math.min(rows, start + BLOCK_ROWS));
    arena.withScope(() => {
      const [coordinates, fitted] = [
        arena.allocateBlock32(batch.rows, count),
        arena.allocateBlock32(batch.rows, columns),
      ];
      computeCrossProduct(coordinates, batch, axes);
      computeProduct(fitted, coordinates, axes);
      addBlock(batch, fitted, -1);
    });
  }
}

function scaleToUnitNorm(values: Float32Array): void {
  const length = Math.sqrt(computeDotProduct(values, values));
  scaleVector(values, length > 0 ? 1 / length : 0);
}
