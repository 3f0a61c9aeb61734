import type { StrataComparison } from "@metafactor/classifier";
import { createCountColumn, createRatioColumn, createTextColumn } from "@metafactor/components";
import { drawKaplanMeierCurves } from "@metafactor/figures";
import { computeSum } from "@metafactor/matrix";
import { formatList, formatRatio } from "@metafactor/messages";
import { createKaplanMeierPanel, CURVES_CAPTION } from "../../outcome-panels";
import { ReportFigure, ReportTable } from "../../page";
import type { ReportShenResults } from "../../types";

const MAX_CURVES = 3;

interface Props {
  shen: ReportShenResults;
  comparison: StrataComparison;
  primaryMethod: string;
  endpoint?: string;
}

export function StratifiedAnalysis({ shen, comparison, primaryMethod, endpoint }: Props) {
  const { variable, levels, adjusted, own: variableEffect } = comparison;
  const formatLevel = (level: string) => `${variable} = ${level}`;
  const rows = levels.map(({ name, groups }) => {
    const { high, low } = groups.poe.counts;
    const ratios = { poe: groups.poe.oddsRatio, heldOut: groups.heldOut.oddsRatio };
    return {
      name: formatLevel(name),
      patients: high.poor + high.good + low.poor + low.good,
      ratios,
    };
  });
  const patientCount = computeSum(rows.map(({ patients }) => patients));
  const groups = levels
    .filter(({ curve }) => curve.patients > 0)
    .map(({ name, curve }) => ({ name, steps: curve.steps }));
  return (
    <>
      <h3>Stratified by {variable}</h3>
      <p>
        {`It is recorded in ${formatList(comparison.studies.map((index) => shen.studies[index].name))}.`}
        {variableEffect &&
          ` The unadjusted odds ratio of ${formatLevel(levels[1].name)} against ${levels[0].name} is ${formatRatio(variableEffect.oddsRatio)}; adjusted for the meta-signature and the study, it is ${formatRatio(variableEffect.adjusted)}.`}
      </p>
      <ReportTable<(typeof rows)[number]>
        title={`Odds ratios of the high-risk against the low-risk group, by ${variable}`}
        note="The adjusted odds ratio is from a logistic regression with an intercept for each level in each study. The held-out risk score is split at each study's median."
        rows={[
          ...rows,
          { name: `Adjusted for ${variable}`, patients: patientCount, ratios: adjusted },
        ]}
        columns={[
          createTextColumn("Stratum", ({ name }) => name),
          createCountColumn("Patients", ({ patients }) => patients),
          createRatioColumn("Meta-signature, optimistic", ({ ratios }) => ratios.poe, "odds_ratio"),
          createRatioColumn(
            `${primaryMethod}, held out`,
            ({ ratios }) => ratios.heldOut,
            "odds_ratio",
          ),
        ]}
      />
      <ReportFigure
        title={`The meta-signature and ${variable} (optimistic)`}
        note={CURVES_CAPTION}
        source="Shen et al., figure 2"
        panels={[
          variableEffect
            ? createKaplanMeierPanel(
                `By ${variable}`,
                variableEffect.survival,
                endpoint,
                levels.map(({ name }) => name),
              )
            : groups.length > 1 &&
              groups.length <= MAX_CURVES && {
                title: `By ${variable}`,
                draw: (canvas) => drawKaplanMeierCurves({ groups, endpoint }, canvas),
              },
          createKaplanMeierPanel(
            "By the meta-signature, all patients",
            shen.results.pooled.poe.pooled.survival,
            endpoint,
          ),
          ...levels.map(({ name, groups }) =>
            createKaplanMeierPanel(
              `By the meta-signature, ${formatLevel(name)}`,
              groups.poe.survival,
              endpoint,
            ),
          ),
        ]}
      />
    </>
  );
}
