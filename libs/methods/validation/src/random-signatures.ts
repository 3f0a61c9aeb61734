// Random signatures: random genes, each weighted by its Cox score in the model's training patients.
import { computeCoxScores, poolStudies } from "@metafactor/classifier";
import { createConcordanceCalculator, type SurvivalOutcomes } from "@metafactor/evaluation";
import { addBlock, computeProduct, withArena } from "@metafactor/kernels";
import {
  createMatrix,
  type Matrix,
  createMatrixFromRows,
  computeMean,
  createIndexMap,
  createRange,
  getRow,
  computeStandardDeviation,
} from "@metafactor/matrix";
import { RandomGenerator, type RandomStream, deriveSubstream } from "@metafactor/mcmc";

const GENE_BATCH_SIZE = 256;

/**
 * One row: each gene's Cox score times √(event count), so that studies can be summed. Outcomes are
 * in column order, with NaN for a patient outside the training set.
 */
export function computeGeneStatistics(
  values: Matrix,
  years: Float64Array,
  events: Float64Array,
): Matrix {
  const pool = poolStudies([{ values, years, events }]);
  const weight = Math.sqrt(events.filter((event) => event === 1).length);
  return createMatrixFromRows(["evidence"], pool.genes, [
    computeCoxScores(pool).map((z) => z * weight),
  ]);
}

/**
 * Training sets × all genes: the sum of each set's `computeGeneStatistics`, or NaN for an unmeasured gene.
 */
export function computeTrainingWeights(sets: Matrix[][]): Matrix {
  const genes = [...new Set(sets.flat().flatMap(({ columnIds }) => columnIds))].sort();
  const columnByGene = createIndexMap(genes);
  const weights = createMatrix(createRange(sets.length).map(String), genes);
  sets.forEach((studies, set) => {
    const row = getRow(weights, set).fill(NaN);
    for (const { columnIds, values } of studies) {
      columnIds.forEach((gene, index) => {
        const column = columnByGene.get(gene)!;
        row[column] = (row[column] || 0) + values[index];
      });
    }
  });
  return weights;
}

export interface DrawRange {
  stream: RandomStream;
  first: number;
  count: number;
}

export interface RandomSignatures {
  genes: number;
  concordances: number[];
}

/**
 * For each of `models`, the C of each random signature. `sets` gives each patient's row of
 * `weights`. A signature's size is the number of model genes in the cohort, capped at half of the
 * candidates so that draws differ.
 */
export function computeRandomConcordances(
  expression: Matrix,
  { samples, outcomes, sets }: { samples: string[]; outcomes: SurvivalOutcomes; sets: number[] },
  weights: Matrix,
  models: string[][],
  draws: DrawRange,
): RandomSignatures[] {
  const [rows, columns] = [createIndexMap(expression.rowIds), createIndexMap(expression.columnIds)];
  const measured = weights.columnIds.flatMap((id, gene) => {
    if (!rows.has(id)) return [];
    const values = getRow(expression, rows.get(id)!);
    const sd = computeStandardDeviation(values);
    return sd > 0 ? { gene, values, centre: computeMean(values), spread: sd } : [];
  });
  const trainingSets = [...new Set(sets)].map((set) => {
    const measuredWeights = new Float64Array(weights.columnIds.length).fill(NaN);
    const setWeights = getRow(weights, set);
    for (const { gene } of measured) measuredWeights[gene] = setWeights[gene];
    return { set, measuredWeights };
  });
  const maxSize = Math.min(
    ...trainingSets.map(({ measuredWeights }) =>
      Math.ceil(measuredWeights.filter(Number.isFinite).length / 2),
    ),
  );
  const sizes = models.map((genes) =>
    Math.min(maxSize, Math.max(1, genes.filter((gene) => rows.has(gene)).length)),
  );
  const computeConcordance = createConcordanceCalculator(outcomes);
  const results = new Map<number, number[]>();
  return sizes.map((genes) => ({
    genes,
    concordances: results.getOrInsertComputed(genes, () =>
      drawRisks(genes).map(computeConcordance),
    ),
  }));

  function drawRisks(genes: number): Float64Array[] {
    const risks = createRange(draws.count).map(() => new Float64Array(samples.length));
    for (const { set, measuredWeights } of trainingSets) {
      const patients = createRange(samples.length).filter((i) => sets[i] === set);
      const patientColumns = Int32Array.from(patients, (i) => columns.get(samples[i])!);
      const drawsByGene = drawGenes(measuredWeights, genes, draws);
      withArena((arena) => {
        const [total, part] = [0, 1].map(() =>
          arena.allocateBlock32(draws.count, patientColumns.length),
        );
        const scores = arena.allocateBlock32(GENE_BATCH_SIZE, patientColumns.length);
        const batchWeights = arena.allocateBlock32(draws.count, GENE_BATCH_SIZE);
        for (let start = 0; start < measured.length; start += GENE_BATCH_SIZE) {
          batchWeights.values.fill(0);
          measured
            .slice(start, start + GENE_BATCH_SIZE)
            .forEach(({ gene, values, ...scale }, k) => {
              const [row, center, factor] = [scores.getRow(k), scale.centre, 1 / scale.spread];
              for (let i = 0; i < row.length; i++)
                row[i] = (values[patientColumns[i]] - center) * factor;
              for (const draw of drawsByGene[gene])
                batchWeights.values[draw * batchWeights.stride + k] = measuredWeights[gene];
            });
          computeProduct(part, batchWeights, scores);
          addBlock(total, part);
        }
        risks.forEach((risk, draw) => {
          const row = total.getRow(draw);
          for (let i = 0; i < row.length; i++) risk[patients[i]] = row[i];
        });
      });
    }
    return risks;
  }
}

/**
 * For each gene, the draws that include it. A draw takes the first weighted genes of a permutation
 * that is the same in every cohort, so that it is the same signature up to platform differences.
 */
function drawGenes(
  weights: Float64Array,
  genes: number,
  { stream, first, count }: DrawRange,
): number[][] {
  const drawsByGene = Array.from(weights, (): number[] => []);
  const [identity, order] = [0, 1].map(() => Int32Array.from(weights.keys()));
  for (let draw = 0; draw < count; draw++) {
    const random = new RandomGenerator(deriveSubstream(stream, first + draw));
    order.set(identity);
    for (let next = 0, selectedCount = 0; selectedCount < genes && next < order.length; next++) {
      const swapIndex = next + random.drawInteger(order.length - next);
      const gene = order[swapIndex];
      order[swapIndex] = order[next];
      if (Number.isNaN(weights[gene])) continue;
      drawsByGene[gene].push(draw);
      selectedCount++;
    }
  }
  return drawsByGene;
}
