// Forward selection of the few genes that best reproduce a dense score (Piironen et al. 2020).
import type { StudyPool } from "@metafactor/classifier";
import { withArena } from "@metafactor/kernels";
import {
  addScaledVector,
  computeDotProduct,
  computeSum,
  solveUpperTriangular,
  standardizeVector,
} from "@metafactor/matrix";
import { PooledDesign } from "./design";
import type { RidgeFit } from "./fit-ridge";

/** The ridge penalty for each patient. It spreads weight over correlated genes, as measurement error warrants. */
const PENALTY = 0.05;

export interface PanelSelection {
  /** The weight of each of the pool's genes in the final panel of at most `size` genes. */
  getWeights: (size: number) => Float64Array;
  /** As in `RidgeFit`, for the panels of `panelSize` genes. */
  scores: Float64Array[];
}

/** Penalised least squares with one more gene at each step, by an incremental Cholesky factorisation. */
class ForwardSelection {
  readonly genes: number[] = [];
  /** Each selected gene's column of the Cholesky factor, over all candidates. */
  readonly #columns: Float64Array[] = [];
  readonly #projections: number[] = [];

  /** Both arguments are updated in place, to what the selected genes leave unexplained. */
  constructor(
    private readonly covariances: Float64Array,
    private readonly variances: Float64Array,
  ) {}

  /** The gene that reduces the residual sum of squares most. */
  findNextGene(): number {
    let [next, maxGain] = [-1, -1];
    this.covariances.forEach((covariance, gene) => {
      const gain = (covariance * covariance) / this.variances[gene];
      if (gain > maxGain && !this.genes.includes(gene)) [next, maxGain] = [gene, gain];
    });
    return next;
  }

  /** `products` has the inner product of `gene` with every candidate. */
  addGene(gene: number, products: Float64Array): void {
    const pivot = Math.sqrt(this.variances[gene]);
    for (const previous of this.#columns) addScaledVector(products, previous, -previous[gene]);
    const column = products.map((product) => product / pivot).fill(pivot, gene, gene + 1);
    this.#projections.push(this.covariances[gene] / pivot);
    addScaledVector(this.covariances, column, -this.#projections.at(-1));
    column.forEach((value, index) => (this.variances[index] -= value * value));
    this.#columns.push(column);
    this.genes.push(gene);
  }

  /** Every candidate's weight in the model of the first `maxSize` genes. */
  computeWeights(maxSize: number): Float64Array {
    const size = Math.min(maxSize, this.genes.length);
    const lower = new Float64Array(size * size).map(
      (_, index) => this.#columns[index % size][this.genes[Math.floor(index / size)]],
    );
    const weights = Float64Array.from(this.#projections.slice(0, size));
    solveUpperTriangular(lower, size, weights);
    const allWeights = new Float64Array(this.covariances.length);
    weights.forEach((weight, index) => (allWeights[this.genes[index]] = weight));
    return allWeights;
  }
}

/**
 * Selects `panelSize` of the pool's genes for each of `dense.scores`, without the patients that the
 * score's fit left out. The selection for the last, which left out none, continues to `maxSize` genes.
 */
export function selectPanel(
  pool: StudyPool,
  dense: Pick<RidgeFit, "folds" | "scores">,
  panelSize: number,
  maxSize: number,
): PanelSelection {
  return withArena((arena) => {
    const design = new PooledDesign(arena, pool);
    const masks = dense.scores.map((_, fit) =>
      Float64Array.from(dense.folds, (fold) => Number(fold !== fit)),
    );
    const applyMasks = (vectors: Float64Array[]) =>
      masks
        .slice(-vectors.length)
        .map((mask, fit) => mask.map((weight, patient) => weight * vectors[fit][patient]));
    const targets = dense.scores.map((scores) => scores.slice());
    for (const target of targets)
      for (const { start, end } of design.studies) standardizeVector(target.subarray(start, end));

    const variances = computeMaskedSquares(pool, design, masks);
    const selections = design
      .multiplyTransposed(applyMasks(targets))
      .map((covariances, fit) => new ForwardSelection(covariances, variances[fit]));
    const rowsByGene = design.studies.map(
      ({ geneIndices }) => new Map(geneIndices.map((gene, row) => [gene, row])),
    );
    const getGeneValues = (gene: number) => {
      const result = new Float64Array(design.patientCount);
      design.studies.forEach(({ values, start }, study) => {
        if (rowsByGene[study].has(gene))
          result.set(values.getRow(rowsByGene[study].get(gene)!), start);
      });
      return result;
    };
    for (let size = 0; size < Math.min(maxSize, design.geneCount); size++) {
      const active = size < panelSize ? selections : selections.slice(-1);
      const genes = active.map((selection) => selection.findNextGene());
      design
        .multiplyTransposed(applyMasks(genes.map(getGeneValues)))
        .forEach((products, fit) => active[fit].addGene(genes[fit], products));
    }
    return {
      getWeights: (size) => selections.at(-1).computeWeights(size),
      scores: design.multiply(selections.map((selection) => selection.computeWeights(panelSize))),
    };
  });
}

/** For each of `masks`, each gene's sum of squares over its patients, plus the penalty. */
function computeMaskedSquares(pool: StudyPool, design: PooledDesign, masks: Float64Array[]) {
  const totals = masks.map((mask) =>
    new Float64Array(design.geneCount).fill(PENALTY * computeSum(mask)),
  );
  design.studies.forEach(({ geneIndices, start, end }, study) => {
    const parts = masks.map((mask) => mask.subarray(start, end));
    const squares = new Float64Array(end - start);
    pool.studies[study].rows.forEach((row, index) => {
      for (let i = 0; i < row.length; i++) squares[i] = row[i] * row[i];
      parts.forEach(
        (mask, fit) => (totals[fit][geneIndices[index]] += computeDotProduct(mask, squares)),
      );
    });
  });
  return totals;
}
