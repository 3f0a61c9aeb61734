import { computeMeanRow, createCoverageEstimator, maskWeights } from "@metafactor/classifier";
import { getColumn, createMatrix, type Matrix, createRange, getRow } from "@metafactor/matrix";
import {
  computeLinearWeights,
  createProjector,
  type Projection,
  type ScoreMoments,
  createScaledScorer,
} from "@metafactor/projection";
import { formatList } from "@metafactor/messages";
import { createTooFewGenesError } from "./apply-model";
import { isMetaModel } from "./type-guards";
import { type RiskScores, predictRisk } from "@metafactor/learners";
import { getLinearScores } from "./references";
import { applyCoverageThreshold } from "./saved-learner";
import { createAligner, isOnOtherScale } from "./sample-alignment";
import type { ReferenceScorableModel, ModelReference } from "./types";

/**
 * Scores `values`, whose rows are the model's genes and then the reference's controls, and whose
 * columns are samples.
 */
type Scorer = (values: Matrix) => Projection & RiskScores;

/**
 * Scores each sample independently; any value may be NaN. A score's `coverage` is the minimum over
 * samples, and `withheld` is true if it is true for any sample. Throws if no sample has enough
 * genes.
 */
export function createReferenceScorer(
  model: ReferenceScorableModel,
  reference: ModelReference,
): Scorer {
  const method = createScoringMethod(model, reference);
  const aligner = createAligner(reference, method.computeWeights);
  const geneCount = reference.spreads.length;
  const prepareGroup = (key: string, sample: Float64Array) => {
    const present = Array.from(
      aligner.spreads,
      (spread, gene) => spread > 0 && !Number.isNaN(sample[gene]),
    );
    const modelPresent = present.slice(0, geneCount);
    const { subtractOffsets, moments } = aligner.selectGenes(present);
    const score = method.createScorer(modelPresent, moments);
    return { key, subtractOffsets, score, presentCount: modelPresent.filter(Boolean).length };
  };
  let lastGroup: ReturnType<typeof prepareGroup> | undefined;

  return (values) => {
    const samples = values.columnIds;
    const samplesByWarning = new Map<string, string[]>();
    const addWarning = (text: string, columns: number[]) => {
      const names = samplesByWarning.getOrInsert(text, []);
      for (const column of columns) names.push(samples[column]);
    };
    for (const text of aligner.warnings) addWarning(text, createRange(samples.length));
    const parts = [...groupByMissingGenes(aligner.spreads, values)].map(([key, columns]) => {
      if (lastGroup?.key !== key) lastGroup = prepareGroup(key, getColumn(values, columns[0]));
      const aligned = lastGroup.subtractOffsets(values, columns);
      const part = lastGroup.score(aligned);
      for (const text of part.warnings) addWarning(text, columns);
      return { ...part, columns, aligned, presentCount: lastGroup.presentCount };
    });
    if (parts.every(({ coverage }) => coverage.every(({ withheld }) => withheld))) {
      const maxCount = parts.reduce((max, { presentCount }) => Math.max(max, presentCount), 0);
      throw createTooFewGenesError(model, maxCount);
    }

    const scores = createMatrix(parts[0].scores.rowIds, samples);
    const risk = new Float64Array(samples.length);
    for (const part of parts) {
      part.columns.forEach((column, index) => {
        const hasScaleMismatch = isOnOtherScale(reference, getColumn(part.aligned, index));
        if (hasScaleMismatch) {
          addWarning(
            `Nothing is scored, since the genes' values do not follow their means in "${reference.name}". The reference must have been measured and normalised in the same way.`,
            [column],
          );
        }
        risk[column] = hasScaleMismatch ? NaN : part.risk[index];
        scores.rowIds.forEach(
          (_, row) =>
            (getRow(scores, row)[column] = hasScaleMismatch
              ? NaN
              : getRow(part.scores, row)[index]),
        );
      });
    }
    const coverage = parts[0].coverage.map((score, row) => ({
      ...score,
      coverage: parts.reduce((minimum, part) => Math.min(minimum, part.coverage[row].coverage), 1),
      withheld: parts.some((part) => part.coverage[row].withheld),
    }));
    const warnings = [...samplesByWarning].map(([text, names]) =>
      names.length < samples.length ? `${formatList(names)}: ${text}` : text,
    );
    return { scores, coverage, risk, warnings };
  };
}

/**
 * Groups column indices by their set of missing genes, so that each group's scorer is prepared
 * once.
 */
function groupByMissingGenes(spreads: Float64Array, { columnIds, values }: Matrix) {
  return Map.groupBy(columnIds.keys(), (column) => {
    const missingGenes: number[] = [];
    for (let gene = 0; gene < spreads.length; gene++) {
      if (spreads[gene] > 0 && Number.isNaN(values[gene * columnIds.length + column]))
        missingGenes.push(gene);
    }
    return missingGenes.join();
  });
}

/** The scoring steps that differ between a meta-signature model and a factor model. */
interface ScoringMethod {
  /** Each score's weights for the standardised genes that are `present`. */
  computeWeights: (present: boolean[]) => Float64Array[];
  createScorer: (present: boolean[], referenceMoments: ScoreMoments[]) => Scorer;
}

function createScoringMethod(
  model: ReferenceScorableModel,
  reference: ModelReference,
): ScoringMethod {
  const linear = getLinearScores(model);
  if (isMetaModel(model)) {
    const estimateCoverage = createCoverageEstimator(model.scores);
    return {
      computeWeights: (present) => maskWeights(model.scores, present),
      createScorer(present, referenceMoments) {
        const standardize = createScaledScorer(linear, reference, present);
        const coverage = estimateCoverage(present, { referenceMoments });
        return (values) => {
          const { scores } = standardize(values);
          return applyCoverageThreshold({ scores, coverage }, computeMeanRow(scores));
        };
      },
    };
  }
  const selectGenes = createProjector(model.projection);
  return {
    computeWeights: (present) => computeLinearWeights(model.projection, present, reference),
    createScorer(present, referenceMoments) {
      const standardize = createScaledScorer(linear, reference, present);
      const project = selectGenes(present, referenceMoments);
      return (values) => {
        const { scores, standardScoresOf } = standardize(values);
        const projection = project(scores, standardScoresOf);
        return { ...projection, ...predictRisk(model.risk, projection) };
      };
    },
  };
}
