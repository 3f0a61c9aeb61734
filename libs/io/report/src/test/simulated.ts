import { evaluateRisk } from "@metafactor/evaluation";
import { factorSettings, searchFactors, searchSettings } from "@metafactor/factor";
import {
  createMatrixFromRows,
  computeMean,
  createRange,
  getRows,
  selectRows,
  stackRows,
  standardizeRows,
} from "@metafactor/matrix";
import { deriveSubstream } from "@metafactor/mcmc";
import { buildProjectionModel, projectSamples } from "@metafactor/projection";
import {
  fitRegression,
  regressionSettings,
  computeSignatureScores,
  computeSignatureWeights,
} from "@metafactor/regression";
import { simulateStudies } from "@metafactor/simulate";
import { computeRiskScores, summarizeTrainingFit, survivalSettings } from "@metafactor/survival";
import { searchSurvivalModels } from "../../../../methods/survival/src/search-survival";
import { createInlineRunner } from "@metafactor/task";

const getColumn = ({ header, rows }, name) => rows.map((row) => row[header.indexOf(name)]);

function imputeGenes({ expression }) {
  const genes = selectRows(
    expression,
    createRange(expression.rowIds.length).filter(
      (row) => !expression.rowIds[row].startsWith("AFFX"),
    ),
  );
  for (const row of getRows(genes)) {
    const centre = computeMean(row.filter(Number.isFinite));
    row.forEach((value, sample) => Number.isNaN(value) && (row[sample] = centre));
  }
  return genes;
}

function getOutcomes({ samples }) {
  const unit = samples.header[1];
  const years = getColumn(samples, unit).map(
    (time) => time / { years: 1, months: 12, days: 365.25 }[unit],
  );
  return { years, events: getColumn(samples, "event") };
}

function getSymbols({ features }, ids) {
  const symbols = getColumn(features, "symbol");
  const byId = new Map(features.rows.map(([id], row) => [id, symbols[row]]));
  return ids.map((id) => byId.get(id) ?? null);
}

/** Runs the real methods on simulated studies. `samplerSettings` limits the number of chains and sweeps. */
export async function simulateReportData(
  size = "small",
  samplerSettings = { chains: 2, maxSweeps: 200 },
  search = { restarts: 2, maxVariables: 120 },
) {
  const { studies, analysis } = simulateStudies({ size, seed: 1 });
  const [experiment, cohort, ...others] = studies;
  const { run, save, load } = createInlineRunner();

  const cells = imputeGenes(experiment);
  const conditions = Object.entries(analysis.signatures.experiment.terms);
  const terms = conditions.map(([term]) => term);
  const indicators = conditions.map(([, condition]) =>
    cells.columnIds.map((_, sample) =>
      Number(
        Object.entries(condition).every(
          ([key, value]) => getColumn(experiment.samples, key)[sample] === value,
        ),
      ),
    ),
  );
  const design = createMatrixFromRows(terms, cells.columnIds, indicators);
  const regression = await fitRegression(
    run,
    { expression: await save(cells), design: await save(design) },
    regressionSettings.parse(samplerSettings),
    deriveSubstream(1, "regression"),
  );
  const responses = await load(regression.fit);
  const weights = computeSignatureWeights(responses, terms);

  const tumours = imputeGenes(cohort);
  const signatures = standardizeRows(computeSignatureScores(weights, tumours));
  const { anchors } = analysis.factors;
  const settings = { ...factorSettings.parse(samplerSettings), ...searchSettings.parse(search) };
  const searchResult = await searchFactors(
    run,
    { expression: await save(tumours), signatures: await save(signatures), anchors },
    settings,
    deriveSubstream(1, "factors"),
  );
  const fit = await load(searchResult.fit);
  const model = buildProjectionModel({ fit, expression: tumours, weights: [weights], anchors });

  const runSurvivalSearch = (candidates) => {
    const data = { candidates, ...getOutcomes(cohort) };
    const fit = searchSurvivalModels(
      data,
      survivalSettings.parse({ iterations: 200 }),
      deriveSubstream(1, "survival"),
    );
    return { fit, training: summarizeTrainingFit(data, fit) };
  };
  const covariates = ["node", "size", "age"];
  const clinical = createMatrixFromRows(
    covariates,
    tumours.columnIds,
    covariates.map((name) => getColumn(cohort.samples, name)),
  );
  const expression = runSurvivalSearch(stackRows(fit.scores, signatures));

  return {
    name: analysis.name,
    studies: studies.map((study) => {
      const rows = imputeGenes(study).rowIds.length;
      const features = study.expression.rowIds.length;
      const samples = study.expression.columnIds.length;
      return {
        name: study.name,
        samples,
        features,
        rows,
        gaps: study.expression.values.filter(Number.isNaN).length,
        dropped: [{ reason: "control probe", count: features - rows }],
        controls: 0,
        outcome:
          study === experiment
            ? undefined
            : { known: samples, events: getOutcomes(study).events.filter(Boolean).length },
        warnings: [],
      };
    }),
    experiments: [
      {
        study: experiment.name,
        terms,
        fit: responses,
        convergence: regression.convergence,
        symbols: getSymbols(experiment, cells.rowIds),
        scores: computeSignatureScores(weights, cells),
        groups: cells.columnIds.map(
          (_, sample) =>
            terms.filter((_, term) => indicators[term][sample]).join(" + ") || "control group",
        ),
        factorScores: selectRows(
          projectSamples(model, cells, { forDisplay: true }).scores,
          createRange(fit.factors.length),
        ),
      },
    ],
    tumourScores: [{ study: cohort.name, scores: signatures }],
    factors: {
      study: cohort.name,
      fit,
      convergence: searchResult.convergence,
      symbols: getSymbols(cohort, fit.loadings.rowIds),
      signatures: anchors,
      threshold: settings.threshold,
    },
    survival: {
      study: cohort.name,
      expression,
      clinical: runSurvivalSearch(stackRows(fit.scores, signatures, clinical)),
    },
    validations: others.map((study) => {
      const { scores, coverage } = projectSamples(model, imputeGenes(study));
      const scoredRows = createRange(coverage.length).filter((row) => !coverage[row].withheld);
      const evaluate = (values) => evaluateRisk(values, getOutcomes(study));
      return {
        study: study.name,
        risk: evaluate(
          computeRiskScores(expression.fit.covariates, selectRows(scores, scoredRows)),
        ),
        scores: coverage.map((score, row) => ({
          ...score,
          evaluation: score.withheld ? null : evaluate(getRows(scores)[row]),
        })),
      };
    }),
    provenance: {
      version: "0.0.0",
      seed: 1,
      studies: studies.map(({ name }) => ({ name, version: "0123456789ab" })),
      settings: {
        joinBy: "feature",
        studies: studies.map(({ name }) => ({ name, select: [], filter: {} })),
        signatures: [
          {
            study: experiment.name,
            adjustFor: [],
            settings: regressionSettings.parse(samplerSettings),
          },
        ],
        factors: {
          studies: [cohort.name],
          anchors,
          settings: factorSettings.parse(samplerSettings),
          search: searchSettings.parse(search),
        },
        survival: { covariates, settings: survivalSettings.parse({ iterations: 200 }) },
      },
      inputs: studies.map(({ files }, index) => ({
        file: files.expression,
        sha256: String(index).repeat(64),
      })),
    },
  };
}
