import { WarningList, createCountColumn, createTextColumn } from "@metafactor/components";
import { drawScoresByGroup, drawLabeledHeatMap, drawSparsityPattern } from "@metafactor/figures";
import {
  type Matrix,
  computePrincipalComponents,
  createRange,
  getRow,
  selectColumns,
  standardizeRows,
} from "@metafactor/matrix";
import { SIGNATURE_THRESHOLD } from "@metafactor/regression";
import { formatInteger, getRegressionConvergenceWarnings } from "@metafactor/messages";
import { getSignatureGenes } from "../genes";
import { ReportFigure, ReportTable } from "../page";
import type { ReportData, ReportExperiment } from "../types";

export function SignaturesSection({ experiments = [], tumourScores = [] }: ReportData) {
  // A heat map of a single signature, sorted by its own score, is uninformative.
  const cohorts = tumourScores.filter(({ scores }) => scores.rowIds.length > 1);
  return (
    <>
      {experiments.length > 0 && <ExperimentResults experiments={experiments} />}
      <ReportFigure
        title="Signature scores across the tumours"
        note="Rows are signatures and columns are tumours. Scores are in standard deviations (SD) from the cohort's mean. Tumours are ordered by the first principal component of the scores, to show the gradient that the signatures share."
        source="Merl et al., figure 3"
        panels={cohorts.map(({ study, scores }) => {
          const rows = getNamedRows(sortByFirstComponent(standardizeRows(scores)));
          const label = `${formatInteger(scores.columnIds.length)} tumours`;
          return {
            title: study,
            isWide: true,
            draw: (canvas) => drawLabeledHeatMap({ rows, limit: 2, key: "SD", label }, canvas),
          };
        })}
      />
    </>
  );
}

function ExperimentResults({ experiments }: { experiments: ReportExperiment[] }) {
  const results = experiments.map((experiment) => ({
    study: experiment.study,
    bands: experiment.terms.map((name) => ({ name, ...getSignatureGenes(experiment, name) })),
  }));
  const rows = results.flatMap(({ study, bands }) => bands.map((band) => ({ study, ...band })));
  return (
    <>
      <p>
        A signature is the set of genes that are differentially expressed with one term of an
        experiment, such as a treatment. A sample's signature score is the projection of its
        expression onto that response.
      </p>
      <WarningList sentences={experiments.flatMap(getRegressionConvergenceWarnings)} />
      <ReportTable<(typeof rows)[number]>
        label="signatures"
        title="Signatures"
        note={`A gene is counted if its posterior probability of a non-zero effect exceeds ${SIGNATURE_THRESHOLD}; arrows give the direction. The directory signatures lists every gene.`}
        rows={rows}
        columns={[
          createTextColumn("Term", ({ name }) => name),
          createTextColumn("Experiment", ({ study }) => study),
          createCountColumn("Up", ({ positiveCount }) => positiveCount),
          createCountColumn("Down", ({ size, positiveCount }) => size - positiveCount),
          createTextColumn("Largest effects", ({ topGenes }) => topGenes),
        ]}
      />
      <ReportFigure
        title="Gene membership of each signature"
        note="Genes run from left to right, ordered to show those that each term adds to the terms above it. If there are too many genes to draw individually, they are binned, and each bin is filled in proportion."
        source="Merl et al., figure 1"
        panels={results
          .filter(({ bands }) => bands.some(({ size }) => size > 0))
          .map(({ study, bands }) => ({
            title: study,
            isWide: true,
            draw: (canvas) =>
              drawSparsityPattern(
                { bands, key: ["up", "down"], label: "Genes that respond to any term" },
                canvas,
              ),
          }))}
      />
      <ReportFigure
        title="Signature scores in the experiments"
        note="Each frame has one signature's scores by experimental group. Dots are samples, and bars are group means. The signatures were fitted to these samples, so the separation of the groups is optimistic."
        source="Merl et al., figure 2"
        panels={experiments.map(({ study, groups, scores: rawScores }) => {
          const scores = getNamedRows(standardizeRows(rawScores));
          return {
            title: study,
            isWide: true,
            draw: (canvas) =>
              drawScoresByGroup({ scores, groups, label: "Standardised score" }, canvas),
          };
        })}
      />
    </>
  );
}

function sortByFirstComponent(scores: Matrix): Matrix {
  const [component = getRow(scores, 0)] = computePrincipalComponents(scores, 1).scores;
  const order = createRange(component.length).sort((a, b) => component[a] - component[b]);
  return selectColumns(scores, order);
}

function getNamedRows(matrix: Matrix) {
  return matrix.rowIds.map((name, row) => ({ name, values: getRow(matrix, row) }));
}
