import { formatNameList } from "@metafactor/analysis";
import { findCommonGenes } from "@metafactor/classifier";
import type { Problem } from "@metafactor/errors";
import { getTumorIds } from "@metafactor/learning";
import {
  centerVector,
  concatenateColumns,
  getPooledId,
  createMatrix,
  selectColumnsById,
  type Matrix,
  createIndexMap,
  getRow,
  getRows,
  selectRowsById,
} from "@metafactor/matrix";
import { defineTask } from "@metafactor/task";
import { createNoCommonGenesProblem, findSampleSizeProblems } from "./pool-problems";
import { throwIfErrors, createSettingLocation } from "../diagnostics/problems";
import type { FactorCohort, GeneIdentifiers, PreparedStudy } from "../types";

type Member = Pick<
  PreparedStudy,
  "name" | "expression" | "genes" | "controls" | "covariates" | "normals"
>;

/** Pools the tumour samples of several studies into one cohort, restricted to their common genes. */
export const poolForFactorsTask = defineTask<{ members: Member[] }, Omit<FactorCohort, "name">>({
  kind: "ingest.pool-for-factors",
  service: "ingest",
  async run({ members }, { load, save }) {
    const studies = await Promise.all(
      members.map(async (member) => {
        const matrix = await load(member.expression);
        const samples = getTumorIds(matrix, member.normals);
        return {
          name: member.name,
          matrix,
          samples,
          genes: await load(member.genes),
          controls: selectColumnsById(await load(member.controls), samples),
          covariates:
            member.covariates && selectColumnsById(await load(member.covariates), samples),
        };
      }),
    );
    const keys = findCommonGenes(studies.map(({ matrix }) => matrix.rowIds));
    throwIfErrors([
      ...findSampleSizeProblems(studies, "factors"),
      ...(keys.length > 0 ? [] : [createNoCommonGenesProblem(studies, "factors")]),
      ...findCodingProblems(studies),
    ]);

    const tumours = studies.map(({ matrix, samples }) =>
      selectColumnsById(selectRowsById(matrix, keys), samples),
    );
    return {
      expression: await save(concatenateColumns(tumours, centerVector)),
      genes: await save(poolGenes(studies, keys)),
      controls: await save(poolControls(studies.map(({ controls }) => controls))),
      dropped: await save([]),
      members: members.map(({ name, normals, expression }) => ({ name, normals, expression })),
    };
  },
});

/** For each key, the probe id from the first study and the first non-null symbol. */
function poolGenes(
  studies: { matrix: Matrix; genes: GeneIdentifiers }[],
  keys: string[],
): GeneIdentifiers {
  const rows = studies.map(({ matrix }) => createIndexMap(matrix.rowIds));
  return {
    features: keys.map((key) => studies[0].genes.features[rows[0].get(key)!]),
    symbols: keys.map(
      (key) =>
        studies.map(({ genes }, index) => genes.symbols[rows[index].get(key)!]).find(Boolean) ??
        null,
    ),
  };
}

/** Artefacts are specific to a study, so its controls are zero in the samples of other studies. */
function poolControls(studies: Matrix[]): Matrix {
  const names = studies.flatMap(({ rowIds }, study) => rowIds.map((id) => getPooledId(study, id)));
  let row = 0;
  const padded = studies.map((controls) => {
    const matrix = createMatrix(names, controls.columnIds);
    for (const values of getRows(controls)) getRow(matrix, row++).set(values);
    return matrix;
  });
  return concatenateColumns(padded, centerVector);
}

/** A covariate has one coefficient for all studies, so its levels must be the same in each. */
function findCodingProblems([first, ...others]: {
  name: string;
  covariates?: Matrix;
}[]): Problem[] {
  const coded = first.covariates?.rowIds ?? [];
  return others.flatMap(({ name, covariates }) => {
    const studyCoding = covariates?.rowIds ?? [];
    if (JSON.stringify(studyCoding) === JSON.stringify(coded)) return [];
    return {
      ...createSettingLocation("survival", "covariates"),
      message: `The covariates are coded as ${formatNameList(coded)} in "${first.name}", but as ${formatNameList(studyCoding)} in "${name}".`,
      remedy: "Give each the same labels in every pooled study, or use numbers in all.",
    };
  });
}
