import { createInputError } from "@metafactor/errors";
import {
  type Matrix,
  createMatrixFromRows,
  createIndexMap,
  createRange,
  getRow,
  getRows,
  scaleVector,
  selectRows,
  stackRows,
  toStandardized,
  standardizeRows,
  transpose,
  hasVariation,
} from "@metafactor/matrix";
import { computeSignatureScores } from "@metafactor/regression";
import { estimateCohortMoments } from "./cohort-moments";
import {
  createMomentCalculator,
  estimateCoverage,
  formatCoverage,
  hasEnoughGenes,
  MIN_COVERAGE,
  MIN_EXPECTED_R_SQUARED,
} from "./coverage";
import { computeFactorCoverage, createFactorScorer } from "./factor-scores";
import { computeLinearWeights, findVariableSources, getComponents } from "./linear-weights";
import { computeSignatureCoverage } from "./signature-coverage";
import type { FactorProjection, Projection, ProjectionModel, ScoreMoments } from "./types";

/** A smaller cohort cannot estimate its genes' means and standard deviations reliably. */
export const MIN_SAMPLE_COUNT = 20;

/**
 * Scores a study (genes × samples, without missing values, on its original scale), standardizing
 * within it. Scores `forDisplay` only compare the study's samples, so they have no minimum sample
 * count.
 */
export function projectSamples(
  model: ProjectionModel,
  expression: Matrix,
  { forDisplay = false } = {},
): FactorProjection {
  if (!forDisplay) requireMinSampleCount(expression);
  const rowByGene = createIndexMap(expression.rowIds);
  const rows = model.genes.ids.map((gene) => {
    const rowIndex = rowByGene.get(gene);
    return rowIndex === undefined ? undefined : getRow(expression, rowIndex);
  });
  const present = rows.map((row) => row !== undefined && hasVariation(row));
  const signatures = standardizeRows(computeSignatureScores(model.signatures.weights, expression));
  const genes = rows.map((row, gene) => (present[gene] ? toStandardized(row!) : undefined));
  const cohortMoments =
    forDisplay || present.every(Boolean)
      ? []
      : [
          estimateCohortMoments(
            getComponents(model),
            genes,
            computeLinearWeights(model, present),
            computeLinearWeights(
              model,
              present.map(() => true),
            ),
          ),
        ];
  return createProjector(model)(present, cohortMoments)(signatures, (gene) => genes[gene]!);
}

/**
 * Computes a projection from the standard scores of the signatures and of each gene that is
 * present.
 */
type Projector = (
  signatures: Matrix,
  getStandardScores: (gene: number) => Float64Array,
) => FactorProjection;

/**
 * Precomputes what depends only on the `model`, and then what depends on which genes are `present`.
 * `platformMoments` are estimates from the samples' own platform, which can only lower the coverage.
 */
export function createProjector(
  model: ProjectionModel,
): (present: boolean[], platformMoments?: ScoreMoments[]) => Projector {
  const names = model.factors.loadings.columnIds;
  const terms = model.signatures.weights.rowIds;
  const allGenes = model.genes.ids.map(() => true);
  const computeMoments = createMomentCalculator(
    getComponents(model),
    computeLinearWeights(model, allGenes),
  );

  return (present, platformMoments = []) => {
    const observed = findVariableSources(model, present);
    const scoreFactors = createFactorScorer(model.factors, observed);
    const moments = [computeMoments(computeLinearWeights(model, present)), ...platformMoments];
    const estimates = [
      ...computeFactorCoverage(model.factors, observed),
      ...computeSignatureCoverage(model, present),
    ];
    const coverage = estimateCoverage(
      [...names, ...terms].map((name, index) => ({
        name,
        kind: index < names.length ? "factor" : "signature",
        expectedRSquared: estimates[index],
      })),
      moments,
      present,
    );

    const riskRows = hasEnoughGenes(present)
      ? createRange(estimates.length).filter((row) => estimates[row] >= MIN_EXPECTED_R_SQUARED)
      : [];

    return (signatures, getStandardScores) => {
      const samples = signatures.columnIds;
      const rows = observed.map((source) =>
        "gene" in source
          ? getStandardScores(source.gene)
          : scaleVector(getRow(signatures, source.term).slice(), source.gain),
      );
      const bySample = samples.map((_, sample) => scoreFactors(rows.map((row) => row[sample])));
      const scores = stackRows(
        transpose(createMatrixFromRows(samples, names, bySample)),
        signatures,
      );
      const riskInputs = selectRows(scores, riskRows);
      getRows(scores).forEach((row, index) => coverage[index].withheld && row.fill(NaN));
      return { scores, coverage, moments, riskInputs };
    };
  };
}

export function requireMinSampleCount({ columnIds }: Matrix): void {
  if (columnIds.length >= MIN_SAMPLE_COUNT) return;
  throw createInputError({
    message: `Genes are standardised within the cohort that is scored, which takes at least ${MIN_SAMPLE_COUNT} samples, and there are ${columnIds.length}.`,
    remedy:
      "Give `--reference`: the file of a cohort that was measured in the same way, or the name of a study that the model stores.",
  });
}

export function getLowCoverageWarnings({ coverage }: Projection): string[] {
  const withheld = coverage
    .filter(({ withheld }) => withheld)
    .map(({ name, coverage }) => `${name} (${formatCoverage(coverage)})`);
  if (withheld.length === 0) return [];
  return [
    `These scores are withheld, since their coverage by the genes present is under ${formatCoverage(MIN_COVERAGE)}: ${withheld.join(", ")}.`,
  ];
}
