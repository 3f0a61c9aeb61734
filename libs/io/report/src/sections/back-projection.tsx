import { drawScoresByGroup } from "@metafactor/figures";
import { getRow, toStandardized } from "@metafactor/matrix";
import { rankCovariates } from "@metafactor/survival";
import { formatList } from "@metafactor/messages";
import { formatScoreName } from "../genes";
import { ReportFigure } from "../page";
import type { ReportDataWith } from "../types";

/** The number of most prognostic factors that are shown in addition to the anchored ones. */
const PROGNOSTIC_FACTOR_COUNT = 2;

export function BackProjectionFigure(data: ReportDataWith<"factors">) {
  const names = selectFactors(data);
  const projections = (data.experiments ?? []).flatMap(({ study, groups, factorScores }) => {
    if (!factorScores) return [];
    const rows = names.map((name) => {
      const values = getRow(factorScores, factorScores.rowIds.indexOf(name));
      const isMissing = values.some(Number.isNaN);
      return {
        name: formatScoreName(data.factors, name),
        isMissing,
        values: toStandardized(values),
      };
    });
    const missingNames = rows.filter(({ isMissing }) => isMissing).map(({ name }) => name);
    const note =
      missingNames.length > 0
        ? ` In ${study}, gene coverage is too low to score ${formatList(missingNames)}.`
        : "";
    return { study, groups, note, scores: rows.filter(({ isMissing }) => !isMissing) };
  });
  const notes = projections.map(({ note }) => note).join("");
  const scored = projections.filter(({ scores }) => scores.length > 0);
  if (scored.length === 0) return notes && <p>{notes}</p>;
  return (
    <ReportFigure
      title="Tumour factors projected onto the experiments"
      note={`The anchored factors${data.survival ? " and those with the highest inclusion probabilities in the survival model" : ""}. A factor that separates the groups responds to the treatment. Dots are samples, and bars are group means.${notes}`}
      source="Merl et al., figure 10"
      panels={scored.map(({ study, groups, scores }) => ({
        title: study,
        isWide: true,
        draw: (canvas) =>
          drawScoresByGroup({ scores, groups, label: "Standardised score" }, canvas),
      }))}
    />
  );
}

function selectFactors({ survival, factors: { fit } }: ReportDataWith<"factors">): string[] {
  const names = fit.factors.map(({ name }) => name);
  const prognostic = (survival ? rankCovariates(survival.expression.fit) : [])
    .map(({ name }) => name)
    .filter((name) => names.includes(name))
    .slice(0, PROGNOSTIC_FACTOR_COUNT);
  return names.filter(
    (name, index) => fit.factors[index].anchorCorrelation !== null || prognostic.includes(name),
  );
}
