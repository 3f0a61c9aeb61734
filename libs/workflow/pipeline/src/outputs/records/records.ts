import type { StudyDefinition } from "@metafactor/analysis";
import { getColumn, type Matrix, createRange } from "@metafactor/matrix";
import type { LoadingRecords, ResultRecords, SignatureRecord } from "@metafactor/records";
import { SIGNATURE_THRESHOLD } from "@metafactor/regression";
import { getByName } from "@metafactor/study";
import { defineTask, type TaskContext } from "@metafactor/task";
import type { AnalysisResults } from "../../types";
import { getWarningFlags } from "./warning-flags";
import { attachDetails } from "./details";
import {
  type LoadedAnalysisResults,
  findApparentEvaluation,
  loadAnalysisResults,
} from "../load-results";
import { createResultRecords } from "../tables/long-tables";
import { createMetaRecords } from "./meta-records";
import { loadPooledProbes, loadProbeLookup, type ProbeLookup } from "../probe-lookup";
import { createStudyRecord } from "./study-record";
import { getTrainingScores } from "../tables/study-tables";
import { collectResults, createValidationRecord } from "./validation-record";

type Load = TaskContext["load"];

export const buildRecordsTask = defineTask({
  kind: "pipeline.records",
  service: "survival",
  async run(
    { findings, definitions }: { findings: AnalysisResults; definitions: StudyDefinition[] },
    context,
  ) {
    const { load, save } = context;
    const loaded = await loadAnalysisResults(findings, load);
    const lists = [
      ...(await createTermRecords(loaded, load)),
      ...(await createGeneListRecords(loaded, load)),
      ...(await createFactorRecords(loaded, load)),
      ...(loaded.meta
        ? createMetaRecords(loaded, (await loadPooledProbes(findings, load)).probes)
        : []),
    ];
    const studies = [];
    for (const [index, study] of definitions.entries()) {
      studies.push(await createStudyRecord(study, findings.studies[index], load));
    }
    const signatures = await attachDetails(lists, loaded, context);
    return save<ResultRecords>({ studies, signatures, ...createResultRecords(loaded) });
  },
});

async function createTermRecords(
  loaded: LoadedAnalysisResults,
  load: Load,
): Promise<SignatureRecord[]> {
  const lists = loaded.experiments.map(async ({ study, terms, fit, convergence }) => {
    const probes = await loadProbeLookup(getByName(loaded.studies, study), load);
    return terms.map((name, column) => ({
      kind: "signature" as const,
      name,
      studies: [study],
      cautions: getWarningFlags([{ convergence }]),
      loadings: selectMembers(fit.effect, fit.probability, column, SIGNATURE_THRESHOLD, probes),
      ...collectResults(name, loaded.signatureScores, loaded.validations),
    }));
  });
  return (await Promise.all(lists)).flat();
}

/** A published gene list has no known training study, so its `studies` is empty. */
async function createGeneListRecords(
  loaded: LoadedAnalysisResults,
  load: Load,
): Promise<SignatureRecord[]> {
  if (loaded.geneLists.length === 0) return [];
  const lookups = await Promise.all(loaded.studies.map((study) => loadProbeLookup(study, load)));
  const getSymbol = (key: string) =>
    lookups.map((probes) => probes.get(key)?.symbol).find(Boolean) ?? null;
  const lists = loaded.geneLists.map(async ({ name, weights }) => {
    const { columnIds: keys, values } = await load(weights);
    return {
      kind: "signature" as const,
      name,
      studies: [],
      loadings: { features: keys, symbols: keys.map(getSymbol), weights: values },
      ...collectResults(name, loaded.signatureScores, loaded.validations),
    };
  });
  return Promise.all(lists);
}

async function createFactorRecords(
  loaded: LoadedAnalysisResults,
  load: Load,
): Promise<SignatureRecord[]> {
  if (!loaded.factors) return [];
  const { cohort, fit, projection, threshold, poe } = loaded.factors;
  const probes = await loadProbeLookup(cohort, load);
  const { anchors } = await load(projection);
  const trained = getTrainingScores(cohort, fit.scores);
  // A study may be both a cohort and an experiment, and is stored with its first set of scores only.
  const scored = [...trained, ...loaded.validations, ...loaded.backProjections].filter(
    (item, index, all) => all.findIndex((other) => other.study === item.study) === index,
  );
  return fit.factors.map(({ name, label }, column) => {
    const { scores, validations } = collectResults(name, scored, loaded.validations);
    // Results in the training studies are displayed, but are excluded from pooled estimates.
    const inTraining = trained.flatMap(({ study }) => {
      const evaluation = findApparentEvaluation(loaded, name, study);
      return evaluation ? createValidationRecord(study, evaluation, 1) : [];
    });
    return {
      kind: "factor",
      name,
      label:
        label === null
          ? ""
          : anchors.includes(label)
            ? label
            : (probes.get(label)?.symbol ?? label),
      cautions: getWarningFlags([loaded.factors!, ...poe], fit.factors[column]),
      studies: trained.map(({ study }) => study),
      loadings: selectMembers(fit.loadings, fit.probability, column, threshold, probes, anchors),
      scores,
      validations: [...inTraining, ...validations],
    };
  });
}

/** The genes whose inclusion probability in `column` exceeds `threshold`, as in the report and the enrichment test. */
function selectMembers(
  weights: Matrix,
  probability: Matrix,
  column: number,
  threshold: number,
  probes: ProbeLookup,
  notGenes: string[] = [],
): LoadingRecords {
  const ids = weights.rowIds;
  const [values, probabilities] = [getColumn(weights, column), getColumn(probability, column)];
  const members = createRange(ids.length).filter(
    (row) => probabilities[row] > threshold && !notGenes.includes(ids[row]),
  );
  return {
    features: members.map((row) => probes.get(ids[row])!.feature),
    symbols: members.map((row) => probes.get(ids[row])!.symbol),
    weights: Float64Array.from(members, (row) => values[row]),
    probabilities: Float64Array.from(members, (row) => probabilities[row]),
  };
}
