import { BulletList } from "@metafactor/components";
import { drawForestPlot, computeRatioDomain } from "@metafactor/figures";
import { MIN_INFLUENTIAL_PROBABILITY, rankCovariates } from "@metafactor/survival";
import {
  appendEndpoint,
  capitalizeInitial,
  formatCount,
  getEndpoint,
  getOutcomeTerms,
  formatList,
  formatPercent,
} from "@metafactor/messages";
import { formatScoreName } from "../genes";
import { formatCohortName, describeDiscrimination } from "../interpretation";
import { createOutcomePanel, describeOutcomePanels } from "../outcome-panels";
import { CrossReference, ReportFigure } from "../page";
import { getExternalRatios, getExternalTerms, findScoreEvaluation } from "../single-scores";
import type { ReportData, ReportValidation } from "../types";

const MAX_PLOTTED_SCORES = 4;

export function ValidationSection(data: ReportData) {
  const { validations = [], survival, factors, studies } = data;
  if (validations.length === 0) return null;
  const external = validations.filter(({ folds }) => !folds);
  // Scores are selected in the training cohort, since selecting by these results would bias them.
  const candidates = survival
    ? rankCovariates(survival.expression.fit).filter(
        ({ inclusionProbability }, rank) =>
          rank === 0 || inclusionProbability >= MIN_INFLUENTIAL_PROBABILITY,
      )
    : validations[0].scores;
  const names = candidates.slice(0, MAX_PLOTTED_SCORES).map(({ name }) => name);
  const topScore = formatScoreName(factors, names[0]);
  const evaluations = validations.flatMap(({ risk }) => risk ?? []);
  const panelPairs = validations.map((cohort) => {
    const title = appendEndpoint(studies, cohort.study, formatCohortName(cohort));
    const endpoint = getEndpoint(studies, cohort.study);
    const score = findScoreEvaluation(cohort, names[0])?.evaluation;
    return [
      createOutcomePanel(`${title}, by risk score`, cohort.risk, endpoint),
      survival && !cohort.folds && createOutcomePanel(`${title}, by ${topScore}`, score, endpoint),
    ];
  });
  return (
    <>
      {external.length > 0 && (
        <p>
          {`For external validation, the model was applied to ${formatList(external.map(({ study }) => study))} using expression alone, without refitting.`}
          <CrossReference labels={["performance"]} />
        </p>
      )}
      {external.length < validations.length && (
        <p>
          In cross-validation, each patient's risk score comes from a{" "}
          {survival ? "survival search" : "logistic regression"} that excluded their fold. This
          estimates performance in new patients of the same population and platform; it may be lower
          in an external cohort.
        </p>
      )}
      <BulletList
        class="notes"
        items={validations.flatMap((cohort) => listCohortNotes(cohort, data))}
      />
      <ReportFigure
        label="validation"
        title={`${getOutcomeTerms(evaluations).isBinary ? "ROC curves" : "Survival"} of the validation patients`}
        note={[
          panelPairs.some(([, scorePanel]) => scorePanel) &&
            `By the model's risk score, and by ${topScore} alone: the score with the highest inclusion probability in training${describeDirection(data, names[0], ", where it")}. `,
          describeOutcomePanels(evaluations),
        ]}
        source={survival && "Merl et al., figure 9"}
        panels={panelPairs.flat()}
      />
      <SingleScoreFigure data={data} names={names} />
    </>
  );
}

function describeDirection({ survival }: ReportData, name: string, prefix: string): string {
  const { coefficient } =
    survival?.expression.fit.covariates.find((covariate) => covariate.name === name) ?? {};
  return coefficient ? `${prefix} ${coefficient > 0 ? "increased" : "decreased"} the hazard` : "";
}

function SingleScoreFigure({ data, names }: { data: ReportData; names: string[] }) {
  const panels = names.flatMap((name) => {
    const { cohorts, overall } = getExternalRatios(data, name);
    if (cohorts.length === 0) return [];
    const minCoverage = Math.min(...cohorts.map(({ coverage }) => coverage));
    return {
      title:
        formatScoreName(data.factors, name) + describeDirection(data, name, ": in training it"),
      note: `Coverage ${cohorts.length > 1 ? "at least " : ""}${formatPercent(minCoverage)}`,
      rows: [
        ...cohorts.map((cohort) => ({ ...cohort, name: cohort.study, value: cohort.ratio })),
        ...(overall && cohorts.length > 1
          ? [{ ...overall, name: "Pooled", value: overall.ratio, pooled: true }]
          : []),
      ],
    };
  });
  const { ratio } = getExternalTerms(data);
  const label = `${capitalizeInitial(ratio)} per SD`;
  const domain = computeRatioDomain(panels.flatMap(({ rows }) => rows));
  return (
    <ReportFigure
      label="single scores"
      title={`Univariable ${ratio}s in the validation cohorts`}
      note={`${data.survival ? "The scores with the highest inclusion probabilities in training" : "The first scores"}, with 95% confidence intervals that are not adjusted for multiple testing. A score replicates if its interval lies on the same side of 1 as its effect in training. Coverage is a lower bound on r² between the score from a cohort's genes and that from all the model's genes. Every score is in validation/factors.tsv.`}
      panels={panels.map(({ title, note, rows }) => ({
        title,
        note,
        draw: (canvas) => drawForestPlot({ rows, domain, reference: 1, label }, canvas),
      }))}
    />
  );
}

function listCohortNotes(
  { study, risk, scores }: ReportValidation,
  { factors }: ReportData,
): string[] {
  const missingScores = scores
    .filter((score) => score.withheld)
    .map(({ name }) => formatScoreName(factors, name));
  const sentences = [
    !risk && "No risk score was evaluated.",
    risk &&
      !risk.concordance &&
      `Among ${formatCount(risk.patients, "patient")} with ${formatCount(risk.events, getOutcomeTerms([risk]).event)}, the risk score ${describeDiscrimination(risk)}: it is constant, or there is no comparable pair of patients.`,
    risk &&
      risk.omitted > 0 &&
      `Excluded for a missing outcome or risk score: ${formatCount(risk.omitted, "sample")}.`,
    missingScores.length > 0 &&
      `Set to NA, since gene coverage is too low: ${formatList(missingScores, 20)}.`,
  ].filter((sentence) => typeof sentence === "string");
  return sentences.length > 0 ? [`${study}: ${sentences.join(" ")}`] : [];
}
