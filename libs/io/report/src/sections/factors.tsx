import { WarningList, type TableColumn, createTextColumn } from "@metafactor/components";
import { type FactorSummary, hasDrifted, isUnstable } from "@metafactor/factor";
import { drawLabeledHeatMap, drawSparsityPattern } from "@metafactor/figures";
import { getRow } from "@metafactor/matrix";
import {
  formatCount,
  formatDecimal,
  formatInteger,
  formatPercent,
  getFactorConvergenceWarnings,
} from "@metafactor/messages";
import { getFactorGenes, formatScoreName, getVariableName } from "../genes";
import { ReportFigure, InlineWarning, ReportTable } from "../page";
import type { ReportData, ReportFactors } from "../types";
import { BackProjectionFigure } from "./back-projection";

export const STABILITY_COLUMN: TableColumn<{ factor: FactorSummary }> = {
  heading: "Stability",
  kind: "number",
  renderCell: ({ factor }) => [
    formatPercent(factor.stability),
    isUnstable(factor) && <InlineWarning>unstable</InlineWarning>,
  ],
};

export function FactorsSection(data: ReportData) {
  const { factors } = data;
  if (!factors) return null;
  const { study, fit, threshold, pooled } = factors;
  const rows = fit.factors.map((factor, index) => ({
    factor,
    name: formatScoreName(factors, factor.name),
    ...getFactorGenes(factors, index),
  }));
  return (
    <>
      <p>{`A latent factor is a co-expression pattern of a set of genes across the ${formatCount(fit.scores.columnIds.length, "sample")} of ${study}. The search starts with one factor for each anchor, a prespecified signature or gene, and then adds the genes and factors that the data support.`}</p>
      {pooled && (
        <p>{`The ${pooled.studies.length} studies are pooled on their common genes, each ${pooled.scale === "poe" ? "converted to probabilities of expression and centred" : "standardised"} within each study, so no factor can represent a difference between the studies' means.`}</p>
      )}
      <WarningList sentences={getFactorConvergenceWarnings(factors)} />
      <ReportTable<(typeof rows)[number]>
        label="factors"
        title={`Factors of ${study}`}
        note={`The founder is the variable that identifies a factor and fixes its sign. A gene is counted if its posterior inclusion probability exceeds ${threshold}. Anchor r is the correlation with the founding anchor, which labels the factor only if the correlation is high. Stability is the proportion of independent searches that found the factor. Arrows give the sign of each loading.`}
        rows={rows}
        columns={[
          createTextColumn("Factor", ({ name }) => name),
          createTextColumn("Founder", ({ factor }) => getVariableName(factors, factor.founder)),
          {
            heading: "Genes",
            kind: "number",
            renderCell: ({ factor }) => [
              formatInteger(factor.size),
              factor.tooSmall && <InlineWarning>too few</InlineWarning>,
            ],
          },
          {
            heading: "Anchor\u00a0r",
            kind: "number",
            renderCell: ({ factor }) => [
              formatDecimal(factor.anchorCorrelation),
              hasDrifted(factor) && <InlineWarning>drifted</InlineWarning>,
            ],
          },
          STABILITY_COLUMN,
          createTextColumn("Largest loadings", ({ topGenes }) => topGenes),
        ]}
      />
      {rows.some(({ size }) => size > 0) && (
        <ReportFigure
          title="Gene membership of each factor"
          note="Genes run from left to right, ordered to show those that each factor adds to the factors above it. A gene that is marked in several rows loads on all of those factors."
          source="Merl et al., figure 4"
          panels={[
            {
              isWide: true,
              draw: (canvas) =>
                drawSparsityPattern(
                  {
                    bands: rows,
                    key: ["positive", "negative"],
                    label: "Genes that load on any factor",
                  },
                  canvas,
                ),
            },
          ]}
        />
      )}
      {rows.length > 1 && <FounderLoadingsFigure {...factors} />}
      <BackProjectionFigure {...data} factors={factors} />
    </>
  );
}

/** Plots the founders' rows of the loading matrix, which are constrained to be lower triangular. */
function FounderLoadingsFigure(factors: ReportFactors) {
  const { loadings, factors: summaries } = factors.fit;
  const rows = summaries.map(({ name, founder }) => ({
    name: `${getVariableName(factors, founder)} (${name})`,
    values: getRow(loadings, loadings.rowIds.indexOf(founder)).subarray(0, summaries.length),
  }));
  const columns = summaries.map(({ name }) => name);
  return (
    <ReportFigure
      title="Loadings of the founders"
      note="Each row has the loadings of one factor's founder. By construction a founder loads positively on its own factor and not on later ones, so colour to the left of the diagonal shows its dependence on earlier factors."
      source="Merl et al., figure 5"
      panels={[
        {
          isWide: true,
          draw: (canvas) =>
            drawLabeledHeatMap(
              { rows, columns, limit: 1, key: "Loading", label: "Factor" },
              canvas,
            ),
        },
      ]}
    />
  );
}
