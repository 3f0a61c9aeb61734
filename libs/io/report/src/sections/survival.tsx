import { createNumberColumn, createTextColumn } from "@metafactor/components";
import { drawInclusionBars, drawPairwiseTiles, drawSurvivalCurves } from "@metafactor/figures";
import { rankCovariates, type WeibullModel } from "@metafactor/survival";
import {
  formatCount,
  formatDecimal,
  getCommonEndpoint,
  formatProbability,
} from "@metafactor/messages";
import { formatScoreName } from "../genes";
import { createKaplanMeierPanel, SPLIT_CAPTION } from "../outcome-panels";
import { ReportFigure, ReportTable } from "../page";
import type { ReportData, ReportDataWith, SurvivalResult } from "../types";

const MAX_BARS = 12;
const MAX_LISTED_MODELS = 4;

interface SearchProps {
  searches: (SurvivalResult & { title: string })[];
  formatName: (name: string) => string;
}

export function SurvivalSection(data: ReportData) {
  const { survival, factors } = data;
  if (!survival) return null;
  const { study, expression, clinical } = survival;
  const formatName = (name: string) => formatScoreName(factors, name);
  const searches = [
    { title: "From expression alone", ...expression },
    ...(clinical ? [{ title: "With clinical covariates", ...clinical }] : []),
  ];
  const { patients, events } = expression.training.risk;
  return (
    <>
      <p>{`Weibull models, each with a subset of the candidate covariates, were fitted to the ${formatCount(patients, "patient")} of ${study} (${formatCount(events, "event")}) and combined by Bayesian model averaging. A candidate's inclusion probability is the total posterior probability of the models that contain it, so it is divided among correlated candidates. The models were selected on these patients: every measure of performance in this section is optimistic.`}</p>
      {factors?.pooled && (
        <p>{`Each study has its own baseline hazard (a shape and an intercept), and all share the coefficients. Shapes are listed in the order of the studies, and the predicted curves are for ${factors.pooled.studies[0]}. The observed curves and C are not stratified by study.`}</p>
      )}
      <InclusionFigures searches={searches} formatName={formatName} />
      <ModelTable searches={searches} formatName={formatName} />
      <TrainingFigure {...data} survival={survival} />
    </>
  );
}

function InclusionFigures({ searches, formatName }: SearchProps) {
  return (
    <>
      <ReportFigure
        label="inclusion"
        title="Posterior inclusion probabilities"
        note="The most probable candidates. The sign shows whether a higher value is associated with a worse (+) or a better (−) outcome."
        source="Merl et al., figure 6"
        panels={searches.map(({ title, fit }) => {
          const bars = rankCovariates(fit)
            .slice(0, MAX_BARS)
            .map((covariate) => ({ ...covariate, name: formatName(covariate.name) }));
          return {
            title: `${title} (${bars.length} of ${fit.covariates.length})`,
            draw: (canvas) => drawInclusionBars(bars, canvas),
          };
        })}
      />
      <ReportFigure
        title="Pairwise inclusion probabilities"
        note="The posterior probability that two candidates are both in the model; the diagonal has the marginal probabilities. A value well below the product of the marginals indicates two candidates that substitute for each other."
        source="Merl et al., figure 7"
        panels={searches.map(({ title, training: { pairwiseInclusion: pairs } }) => ({
          title,
          draw: (canvas) =>
            drawPairwiseTiles({ ...pairs, rowIds: pairs.rowIds.map(formatName) }, canvas),
        }))}
      />
    </>
  );
}

function ModelTable({ searches, formatName }: SearchProps) {
  const rows = searches.flatMap(({ title, fit }) =>
    fit.models.slice(0, MAX_LISTED_MODELS).map((model, rank) => {
      const terms = model.covariates.map(
        (index, term) =>
          `${formatName(fit.covariates[index].name)}\u00a0×${formatDecimal(Math.exp(model.coefficients[term]))}`,
      );
      return { title: rank === 0 && title, terms, model };
    }),
  );
  const formatShapes = (model: WeibullModel) =>
    [model, ...model.otherBaselines].map(({ shape }) => formatDecimal(shape)).join(", ");
  return (
    <ReportTable<(typeof rows)[number]>
      title="The most probable survival models"
      note="Each covariate is followed by its hazard ratio per standard deviation. A Weibull shape above 1 means that the hazard increases with time."
      rows={rows}
      columns={[
        { heading: "Search", renderCell: ({ title }) => title },
        createTextColumn("Covariates", ({ terms }) => terms.join(", ") || "none"),
        { heading: "Shape", kind: "number", renderCell: ({ model }) => formatShapes(model) },
        createNumberColumn(
          "Posterior probability",
          ({ model }) => model.probability,
          formatProbability,
        ),
      ]}
    />
  );
}

function TrainingFigure({ survival, factors, studies }: ReportDataWith<"survival">) {
  const { study, expression, clinical } = survival;
  const [{ name }] = rankCovariates(expression.fit);
  const displayName = formatScoreName(factors, name);
  const endpoint = getCommonEndpoint(studies, factors?.pooled?.studies ?? [study]);
  return (
    <ReportFigure
      title={`Survival in the training cohort, ${study} (optimistic)`}
      note={`${displayName} is the expression score with the highest inclusion probability. The predicted curves have it at three percentiles, and every other score at its median. Observed: ${SPLIT_CAPTION}`}
      source="Merl et al., figure 8"
      panels={[
        createKaplanMeierPanel(
          "Observed, by risk score from expression",
          expression.training.risk.medianSplit,
          endpoint,
        ),
        {
          title: `Predicted, by percentile of ${displayName}`,
          draw: (canvas) =>
            drawSurvivalCurves({ ...expression.training.predicted, endpoint }, canvas),
        },
        createKaplanMeierPanel(
          `Observed, by ${displayName}`,
          expression.training.topCovariate.medianSplit,
          endpoint,
        ),
        createKaplanMeierPanel(
          "Observed, by risk score with clinical covariates",
          clinical?.training.risk.medianSplit,
          endpoint,
        ),
      ]}
    />
  );
}
