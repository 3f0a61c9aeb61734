import { createDecimalColumn, createNumberColumn, createTextColumn } from "@metafactor/components";
import { drawSizeCurve } from "@metafactor/figures";
import { formatCount, formatDecimal, formatPercent } from "@metafactor/messages";
import { ReportFigure, ReportTable } from "../../page";
import type { ReportData } from "../../types";
import { getMetaTerms } from "./held-out";

export function PanelSection({ meta }: ReportData) {
  if (!meta?.panel) return null;
  const { genes, sizes, splitCount } = meta.panel;
  const recommended = meta.heldOut.find(({ method }) => method === "recommended");
  const label = `${meta.crossValidation ? "Cross-validated" : "Mean held-out"} ${getMetaTerms(meta).index}`;
  const terms = genes.map(
    ({ name, weight }) =>
      `${weight < 0 ? "−" : "+"}\u00a0${formatDecimal(Math.abs(weight), 3)}\u00a0${name}`,
  );
  return (
    <>
      <p>
        {`The panel has ${formatCount(genes.length, "gene")}, and is saved as meta/panel.mfm. Each gene is standardised within the cohort, limited to ±3, and standardised again. The sum is standardised within the cohort too:`}
      </p>
      <p>
        <code>{`risk score = standardise(${terms.join(" ").replace(/^\+\s/, "")})`}</code>
      </p>
      <ReportFigure
        label="panel sizes"
        title="Performance by the size of the panel"
        note={`Genes were selected inside each split. The band is the 95% confidence interval, and the large point the size of the saved panel.${recommended ? " The dashed line is the method recommended." : ""} A size that is picked from this figure needs validation in another cohort.`}
        panels={[
          sizes.length > 0 && {
            draw: (canvas) =>
              drawSizeCurve(
                {
                  points: sizes,
                  selectedSize: (sizes.find(({ size }) => size >= genes.length) ?? sizes.at(-1))
                    .size,
                  reference: recommended?.meanConcordance?.value,
                  label,
                },
                canvas,
              ),
          },
        ]}
      />
      <ReportTable<(typeof genes)[number]>
        label="panel"
        title="Genes of the panel"
        note={`The selection frequency is the proportion of the ${formatCount(splitCount, "split")} whose panel had the gene. Correlated genes substitute for each other, so a low frequency does not imply an unstable score.`}
        rows={genes}
        columns={[
          createTextColumn("Gene", ({ name }) => name),
          createDecimalColumn("Weight", ({ weight }) => weight, 3),
          createNumberColumn(
            "Selection frequency",
            ({ frequency }) => Math.round(100 * frequency) / 100,
            formatPercent,
          ),
        ]}
      />
    </>
  );
}
