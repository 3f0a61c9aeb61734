import type { StudyDefinition } from "@metafactor/analysis";
import type { SignatureDetail } from "@metafactor/figure-data";
import { factorModelLearner } from "@metafactor/learners";
import { getScores } from "@metafactor/learning";
import { stackRows } from "@metafactor/matrix";
import type { ResamplingResult } from "@metafactor/metrics";
import type { ResultRecords, SignatureRecord, StudyRecord } from "@metafactor/records";
import { getByName, type PreparedStudy } from "@metafactor/study";
import { defineTask, type Ref, type TaskContext } from "@metafactor/task";
import { createStudyCurves } from "../outputs/records/detail-curves";
import {
  findScoreEvaluation,
  loadValidations,
  type LoadedValidation,
} from "../outputs/load-validations";
import { createLongTables, createResultRecords } from "../outputs/tables/long-tables";
import { computeStudyVersion, createStudyRecord } from "../outputs/records/study-record";
import { createValidationTables } from "../outputs/tables/study-tables";
import {
  createEvaluationTable,
  getRatioCells,
  prefixPaths,
  saveTables,
  type TableFile,
} from "../outputs/tables/tables";
import { collectResults } from "../outputs/records/validation-record";
import { listEndpoints } from "../study-endpoints";
import type { RiskSummary } from "../types";

/** Models that share their training studies. */
export interface ModelGroup {
  /** The primary method, which `studies.tsv` and the group's directory describe. */
  method: string;
  /** `unfiltered` is the study before the removal of duplicate samples. */
  scored: { unfiltered: PreparedStudy; note: string }[];
  excluded: { study: string; note: string }[];
}

/** One model in one study. `risk` is absent if the study was excluded. */
export interface ProjectionRow {
  model: string;
  study: string;
  studyVersion: string;
  note: string;
  samples?: number;
  risk?: RiskSummary;
}

export const projectionOutputsTask = defineTask({
  kind: "pipeline.projection-outputs",
  service: "survival",
  async run(
    input: {
      records: Ref<ResultRecords>;
      groups: ModelGroup[];
      resamplings: ResamplingResult[];
      definitions: StudyDefinition[];
    },
    context,
  ) {
    const { load, save } = context;
    const origin = await load(input.records);
    const studies = new Map<string, StudyRecord>();
    const signatures: SignatureRecord[] = [];
    const projections: ProjectionRow[] = [];
    const tables: TableFile[] = [];
    const warnings: string[] = [];
    const getVersion = (study: string) => computeStudyVersion(getByName(input.definitions, study));

    const results = await loadValidations(input.resamplings, load);

    for (const { method, scored, excluded } of input.groups) {
      const isMeta = method !== factorModelLearner.name;
      const model = isMeta ? "meta" : "factors";
      const findValidations = (name: string) =>
        results.predictions.filter((item) => item.method === name);
      const tested = findValidations(method).map((item) => (isMeta ? withRiskAsScore(item) : item));
      for (const { unfiltered, note } of scored) {
        const study = unfiltered.name;
        const definition = getByName(input.definitions, study);
        studies.set(study, await createStudyRecord(definition, unfiltered, load));
        const result = tested.find((item) => item.study === study)!;
        warnings.push(...result.warnings.map((warning) => `${study}: ${warning}`));
        const { patients, events, concordance, hazardRatio, outcomeType, oddsRatio } =
          result.evaluation;
        const risk = { patients, events, concordance, hazardRatio, outcomeType, oddsRatio };
        const samples = result.samples.length;
        projections.push({ model, study, studyVersion: getVersion(study), samples, risk, note });
      }
      for (const { study, note } of excluded) {
        projections.push({ model, study, studyVersion: getVersion(study), note });
      }
      if (tested.length === 0) continue;
      tables.push(...prefixPaths(model, createValidationTables(tested, true)));
      for (const signature of origin.signatures) {
        if ((signature.kind === "meta-signature") !== isMeta) continue;
        const validations = tested[0].scores.rowIds.includes(signature.name)
          ? tested
          : isMeta
            ? findValidations(signature.name).map(withRiskAsScore)
            : [];
        if (validations.length > 0)
          signatures.push(await attachResults(signature, validations, input.definitions, context));
      }
    }
    for (const study of origin.studies) {
      if (signatures.some((item) => item.studies.includes(study.name)))
        studies.set(study.name, study);
    }
    const files = [createStudyTable(projections), ...tables, ...createLongTables(results)];
    const records = await save<ResultRecords>({
      studies: [...studies.values()],
      signatures,
      ...createResultRecords(results),
    });
    return { files: await saveTables(files, save), projections, warnings, records };
  },
});

/** A meta-signature's risk score is the stored score of the signature that has its method's name. */
function withRiskAsScore(validation: LoadedValidation): LoadedValidation {
  const { method: name, scores, coverage, byScore, evaluation } = validation;
  if (scores.rowIds.includes(name)) return validation;
  const riskScore = getScores(
    { ...validation, coverage: validation.riskCoverage, components: undefined },
    name,
  );
  return {
    ...validation,
    scores: stackRows(riskScore.scores, scores),
    coverage: [...riskScore.coverage, ...coverage],
    byScore: [evaluation, ...byScore],
  };
}

/** `signature` with the results in `tested`. Its identity is unchanged, so the store appends them to the existing ones. */
async function attachResults(
  signature: SignatureRecord,
  tested: LoadedValidation[],
  definitions: StudyDefinition[],
  { load, save }: TaskContext,
): Promise<SignatureRecord> {
  const { name } = signature;
  const withOutcomes = tested.filter(({ events }) => events.some(Number.isFinite));
  const record = { ...signature, inherited: true, ...collectResults(name, tested, withOutcomes) };
  if (signature.detail === undefined) return record;

  const detail = await load<SignatureDetail>({ blob: signature.detail });
  // These are external scores, so even a meta-signature's curves are labelled as a factor's are.
  const curves = createStudyCurves(
    { ...record, kind: "factor" },
    listEndpoints(definitions),
    (study) => findScoreEvaluation(withOutcomes, name, study),
  );
  const isKept = ({ study }: { study: string }) =>
    ![...curves.survival, ...curves.roc].some((curve) => curve.study === study);
  const { blob } = await save<SignatureDetail>({
    ...detail,
    survival: [...detail.survival.filter(isKept), ...curves.survival],
    roc: [...(detail.roc ?? []).filter(isKept), ...curves.roc],
  });
  return { ...record, detail: blob };
}

function createStudyTable(projections: ProjectionRow[]): TableFile {
  const header =
    "model study samples patients events concordance hazard_ratio lower upper p_value note study_version";
  const rows = projections.map(({ model, study, studyVersion, samples, risk, note }) => {
    const statistics = [samples, risk?.patients, risk?.events, risk?.concordance?.value];
    return [model, study, ...statistics, ...getRatioCells(risk?.hazardRatio), note, studyVersion];
  });
  return createEvaluationTable(
    "studies.tsv",
    header,
    rows,
    projections.map(({ risk }) => risk),
  );
}
