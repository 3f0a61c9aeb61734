// The design matrix X of pooled studies, in single precision: patients × the union of their genes.
import type { StudyPool } from "@metafactor/classifier";
import {
  type Arena,
  computeCrossProduct,
  computeTiledProduct,
  type MatrixBlock,
} from "@metafactor/kernels";

export interface DesignStudy {
  /** Genes × patients. */
  values: MatrixBlock;
  geneIndices: number[];
  /** The range of its patients in a vector over all patients. */
  start: number;
  end: number;
}

/** A gene is 0, its mean, in a study that lacks it. Valid while `arena`'s current scope is open. */
export class PooledDesign {
  readonly studies: DesignStudy[];
  readonly geneCount: number;
  readonly patientCount: number;

  constructor(
    readonly arena: Arena,
    pool: StudyPool,
  ) {
    let end = 0;
    this.studies = pool.studies.map(({ rows, geneIndices, residuals: { length } }) => {
      const values = arena.allocateBlock32(rows.length, length);
      rows.forEach((row, gene) => values.writeRow(gene, row));
      end += length;
      return { values, geneIndices, start: end - length, end };
    });
    this.geneCount = pool.genes.length;
    this.patientCount = end;
  }

  /** Xᵀv for each of `vectors`. */
  multiplyTransposed(vectors: Float64Array[]): Float64Array[] {
    return this.arena.withScope(() => this.#sumTerms(this.#computeTerms(vectors)));
  }

  /** Xw for each of `weights`. */
  multiply(weights: Float64Array[]): Float64Array[] {
    return this.arena.withScope(() => {
      const blocks = this.studies.map(({ geneIndices }) => {
        const block = this.arena.allocateBlock32(weights.length, geneIndices.length);
        weights.forEach((vector, index) =>
          block.getRow(index).set(geneIndices.map((gene) => vector[gene])),
        );
        return block;
      });
      return this.#applyWeights(blocks);
    });
  }

  /**
   * Kv for each of `vectors`, where K is the prior covariance of the linear predictors: X D Xᵀ with
   * D = diag(`geneVariances`), and `studyVariance` times that again within each study.
   */
  multiplyByKernel(
    vectors: Float64Array[],
    geneVariances: Float64Array,
    studyVariance: number,
  ): Float64Array[] {
    return this.arena.withScope(() => {
      const terms = this.#computeTerms(vectors);
      this.#sumTerms(terms).forEach((total, index) =>
        this.studies.forEach(({ geneIndices }, study) => {
          const row = terms[study].getRow(index);
          for (let k = 0; k < row.length; k++) {
            const gene = geneIndices[k];
            row[k] = geneVariances[gene] * (total[gene] + studyVariance * row[k]);
          }
        }),
      );
      return this.#applyWeights(terms);
    });
  }

  /** Each study's part of Xᵀv, as vectors × its genes. */
  #computeTerms(vectors: Float64Array[]): MatrixBlock[] {
    return this.studies.map(({ values, start, end }) => {
      const input = this.arena.allocateBlock32(vectors.length, end - start);
      const term = this.arena.allocateBlock32(vectors.length, values.rows);
      vectors.forEach((vector, index) => input.getRow(index).set(vector.subarray(start, end)));
      computeCrossProduct(term, input, values);
      return term;
    });
  }

  #sumTerms(terms: MatrixBlock[]): Float64Array[] {
    return Array.from({ length: terms[0].rows }, (_, index) => {
      const total = new Float64Array(this.geneCount);
      this.studies.forEach(({ geneIndices }, study) => {
        const row = terms[study].getRow(index);
        for (let k = 0; k < row.length; k++) total[geneIndices[k]] += row[k];
      });
      return total;
    });
  }

  /** `weights` has a block of vectors × genes for each study. */
  #applyWeights(weights: MatrixBlock[]): Float64Array[] {
    const results = Array.from(
      { length: weights[0].rows },
      () => new Float64Array(this.patientCount),
    );
    this.studies.forEach(({ values, start }, study) => {
      const scores = this.arena.allocateBlock32(results.length, values.columns);
      computeTiledProduct(scores, weights[study], values);
      results.forEach((result, index) => result.set(scores.getRow(index), start));
    });
    return results;
  }
}
