import { type GroupComparison, type MetaResults, POOLING_SCALES } from "@metafactor/classifier";
import type { Cell } from "@metafactor/formats";
import { recommendedLearner } from "@metafactor/learners";
import type { MetricIndex } from "@metafactor/learning";
import { type Matrix, createIndexMap } from "@metafactor/matrix";
import type { GeneStatistics } from "../../types";
import { createCoefficientTables } from "./coefficients-table";
import { createFactorMethodTable } from "./factor-method";
import type { LoadedAnalysisResults, LoadedMetaSignature } from "../load-results";
import { createPredictionTable } from "./long-tables";
import { createPanelTables } from "./panel-tables";
import type { ProbeLookup } from "../probe-lookup";
import { createEvaluationTable, createTable, getRatioCells, type TableFile } from "./tables";

const GROUP_HEADER =
  "high_poor high_good low_poor low_good odds_ratio lower upper p_value error balanced_error log_rank_p";

function getGroupCells({ counts, errorRates, oddsRatio, survival }: GroupComparison): Cell[] {
  const { high, low } = counts;
  return [
    high.poor,
    high.good,
    low.poor,
    low.good,
    ...getRatioCells(oddsRatio),
    errorRates.plain,
    errorRates.balanced,
    survival?.logRank?.pValue,
  ];
}

export function createMetaTables(
  { meta, models, metrics }: LoadedAnalysisResults,
  probes: ProbeLookup,
): TableFile[] {
  const { factors, panel, shen, geneStatistics } = meta!;
  const saved = models.find(({ method }) => method === recommendedLearner.name);
  return [
    ...(factors ? [createFactorMethodTable(factors, probes)] : []),
    ...(saved ? [createWeightTable(saved.weights, geneStatistics, probes)] : []),
    ...(panel ? createPanelTables(panel, probes) : []),
    ...(shen ? createShenTables(meta!, shen.results, probes) : []),
    ...createCoefficientTables(meta!),
    ...createHeldOutTables(meta!, metrics),
  ];
}

function createWeightTable(
  weights: Matrix,
  statistics: GeneStatistics,
  probes: ProbeLookup,
): TableFile {
  const indices = createIndexMap(statistics.genes);
  return createTable(
    "model-weights.tsv",
    "gene weight symbol cox_score studies",
    weights.columnIds.map((gene, rank) => [
      gene,
      weights.values[rank],
      probes.get(gene)!.symbol,
      statistics.coxScores[indices.get(gene)!],
      statistics.studyCounts[indices.get(gene)!],
    ]),
  );
}

function createShenTables(
  { studies, methods }: LoadedMetaSignature,
  results: MetaResults,
  probes: ProbeLookup,
): TableFile[] {
  const getSymbol = (gene: string) => probes.get(gene)!.symbol;
  const signatures = [
    ...POOLING_SCALES.map((scale) => ({ scale, trainedOn: "all", ...results.pooled[scale] })),
    ...results.own.flatMap((signature, index) =>
      signature ? { scale: "poe", trainedOn: studies[index].name, ...signature } : [],
    ),
  ];
  const getGeneCells = ({ genes }: (typeof signatures)[number]) =>
    genes.map(({ gene, weight, pValue, significantFolds }) => [
      gene,
      weight,
      getSymbol(gene),
      pValue,
      significantFolds,
    ]);

  return [
    createTable(
      "signature.tsv",
      "gene weight symbol p_value significant_folds",
      getGeneCells(signatures[0]),
    ),
    createTable(
      "other-signatures.tsv",
      "trained_on scale gene weight symbol p_value significant_folds",
      signatures
        .slice(1)
        .flatMap((item) =>
          getGeneCells(item).map((cells) => [item.trainedOn, item.scale, ...cells]),
        ),
    ),
    createTable(
      "errors.tsv",
      "scale size percentile error",
      POOLING_SCALES.flatMap((scale) =>
        results.pooled[scale].errors.map(({ size, percentile, error }) => [
          scale,
          size,
          percentile,
          error,
        ]),
      ),
    ),
    createTable(
      "odds-ratios.tsv",
      `trained_on scale study size ${GROUP_HEADER}`,
      signatures.flatMap(({ trainedOn, scale, genes, tests }) =>
        tests.map((test, index) => [
          trainedOn,
          scale,
          studies[index].name,
          genes.length,
          ...getGroupCells(test),
        ]),
      ),
    ),
    ...(results.strata.length > 0 ? [createStrataTable(results, methods[0])] : []),
  ];
}

function createHeldOutTables({ heldOut }: LoadedMetaSignature, metrics: MetricIndex): TableFile[] {
  const validations = heldOut.flatMap(({ studies }) => studies);
  return [
    createPredictionTable("held-out.tsv", ["method", "study"], validations),
    createEvaluationTable(
      "concordance.tsv",
      "method study patients events concordance standard_error hazard_ratio lower upper p_value coverage genes",
      validations.map(({ method, resampling, study, evaluation, riskCoverage, geneCount }) => {
        const row = metrics.getRow({ method, resampling, study, metric: "concordance" })!;
        const concordance = [row.patients, row.events, row.value, row.standardError];
        const hazardRatio = getRatioCells(evaluation.hazardRatio);
        return [method, study, ...concordance, ...hazardRatio, riskCoverage, geneCount];
      }),
      validations.map(({ evaluation }) => evaluation),
    ),
  ];
}

function createStrataTable({ strata }: MetaResults, primaryMethod: string): TableFile {
  const rows = strata.flatMap(({ variable, levels }) =>
    levels.flatMap(({ name, groups }) => [
      [variable, name, "poe", ...getGroupCells(groups.poe)],
      [
        variable,
        name,
        primaryMethod === "poe" ? "poe, held out" : primaryMethod,
        ...getGroupCells(groups.heldOut),
      ],
    ]),
  );
  return createTable("strata.tsv", `variable level method ${GROUP_HEADER}`, rows);
}
