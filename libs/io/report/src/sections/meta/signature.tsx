import { countClasses, POOLING_SCALES, SIGNIFICANCE_LEVEL } from "@metafactor/classifier";
import {
  WarningList,
  createCountColumn,
  createDecimalColumn,
  createPValueColumn,
  createTextColumn,
} from "@metafactor/components";
import { drawErrorCurves } from "@metafactor/figures";
import { computeSum } from "@metafactor/matrix";
import {
  capitalizeInitial,
  formatCount,
  formatDecimal,
  getCommonEndpoint,
  formatInteger,
  formatRatio,
  type OutcomeTerms,
} from "@metafactor/messages";
import { createFractionColumn, createKaplanMeierPanel, CURVES_CAPTION } from "../../outcome-panels";
import { ReportFigure, type PanelDefinition, ReportTable } from "../../page";
import type { ReportData, ReportShenResults } from "../../types";
import { HeatMapFigure } from "./heat-maps";
import { getMetaTerms } from "./held-out";
import { StudySpecificSignatures } from "./study-signatures";
import { StratifiedAnalysis } from "./strata";

const MAX_LISTED_GENES = 10;
const SCALE_TITLES = { poe: "Probability of expression", standardized: "Standardised expression" };

/** Reproduces each table and figure of Shen et al. */
export function MetaSignatureSection(data: ReportData) {
  const { meta } = data;
  if (!meta?.shen) return null;
  const { shen } = meta;
  const { commonGenes, settings, results } = shen;
  const { genes, percentile, pooled, folds, alwaysSignificant } = results.pooled.poe;
  const terms = getMetaTerms(meta);
  const { high, low } = pooled.counts;
  const formatPoorCount = ({ poor, good }: typeof high) =>
    `${formatCount(poor, terms.unfavorableClass)} among ${formatCount(poor + good, "patient")}`;
  const rows = genes
    .slice(0, MAX_LISTED_GENES)
    .map((gene, index) => ({ ...gene, name: shen.symbols[index] }));
  const endpoint = getCommonEndpoint(
    data.studies,
    shen.studies.map(({ name }) => name),
  );
  return (
    <>
      <p>{`This section follows the method of Shen et al. Each study's ${formatCount(commonGenes, "common gene")} are converted to one scale, the signed probability of expression (POE). Each gene then has a univariable logistic regression in the pooled patients, and a patient's risk index is the weighted sum of the most significant genes, ranked and fitted without that patient.`}</p>
      <WarningList
        sentences={[
          "Unless it is marked as held out, every result in this section is optimistic. As in Shen et al., the signature size and the cut-off were tuned on the predictions that are evaluated, and other patients of the same study were in the training set.",
        ]}
      />
      <OutcomeTable {...shen} terms={terms} />
      <p>{`Tuning selected ${formatCount(genes.length, "gene")} and a cut-off at percentile ${percentile} of the risk index${settings.intercepts === "study" ? " in each study" : ""}. The high-risk group had ${formatPoorCount(high)}, and the low-risk group ${formatPoorCount(low)}: an odds ratio of ${formatRatio(pooled.oddsRatio)}. In all ${formatInteger(folds)} folds, ${formatCount(alwaysSignificant, "gene")} had P < ${SIGNIFICANCE_LEVEL}; ${formatDecimal(commonGenes * SIGNIFICANCE_LEVEL, 1)} are expected by chance in one fold.`}</p>
      <ReportTable<(typeof rows)[number]>
        label="meta genes"
        title="Top genes of the meta-signature"
        note={`The weight is the log odds ratio of ${terms.unfavorableOutcome} per unit of POE, and P is from the likelihood ratio test. All the genes are in meta/signature.tsv.`}
        rows={rows}
        columns={[
          createTextColumn("Gene", ({ name }) => name),
          createDecimalColumn("Weight", ({ weight }) => weight),
          createPValueColumn("P", ({ pValue }) => pValue),
          createFractionColumn(`Folds with P < ${SIGNIFICANCE_LEVEL}`, (gene) => [
            gene.significantFolds,
            folds,
          ]),
        ]}
      />
      <HeatMapFigure {...shen} terms={terms} />
      {results.strata.map((comparison) => (
        <StratifiedAnalysis
          shen={shen}
          comparison={comparison}
          primaryMethod={meta.heldOut[0].method}
          endpoint={endpoint}
        />
      ))}
      {!meta.crossValidation && <StudySpecificSignatures {...data} meta={meta} />}
      <h3>Comparison with standardised expression</h3>
      <ScaleFigure {...shen} endpoint={endpoint} />
    </>
  );
}

function OutcomeTable({ studies, settings, terms }: ReportShenResults & { terms: OutcomeTerms }) {
  const rows = studies.map(({ name, poor }) => ({
    name,
    ...countClasses({ poor }),
    tumours: poor.length,
  }));
  const sumField = (field: "tumours" | "poor" | "good") =>
    computeSum(rows.map((row) => row[field]));
  return (
    <ReportTable<(typeof rows)[number]>
      title="The pooled studies"
      note={
        terms.isBinary
          ? "Patients with an unknown outcome are unclassified. They are scored, but are excluded from the logistic regressions and odds ratios."
          : `An outcome is poor if there was an event at any time, and good if there was none in at least ${settings.goodOutcomeYears} years of follow-up. Unclassified patients are scored and are in the survival curves, but are excluded from the logistic regressions and odds ratios.`
      }
      source="Shen et al., table 1"
      rows={[
        ...rows,
        {
          name: "All",
          tumours: sumField("tumours"),
          poor: sumField("poor"),
          good: sumField("good"),
        },
      ]}
      columns={[
        createTextColumn("Study", ({ name }) => name),
        createCountColumn("Tumours", ({ tumours }) => tumours),
        createCountColumn(capitalizeInitial(terms.unfavorableClass), ({ poor }) => poor),
        createCountColumn(capitalizeInitial(terms.favorableClass), ({ good }) => good),
        createCountColumn("Unclassified", ({ tumours, poor, good }) => tumours - poor - good),
      ]}
    />
  );
}

function ScaleFigure({ results, settings, endpoint }: ReportShenResults & { endpoint?: string }) {
  const fits = POOLING_SCALES.map((scale) => ({
    title: SCALE_TITLES[scale],
    ...results.pooled[scale],
  }));
  const rates = fits.flatMap(({ errors }) => errors.map(({ error }) => error));
  const domain: [number, number] = [Math.min(...rates) - 0.005, Math.max(...rates) + 0.005];
  const label = settings.error === "balanced" ? "Balanced error rate" : "Error rate";
  return (
    <ReportFigure
      title="Probability of expression against standardisation (optimistic)"
      note={`(a, b) The leave-one-out error rate by signature size, with a curve for each cut-off percentile. The ring marks the selected size: the median of those within ${settings.tolerance} standard error of the minimum.${fits[0].pooled.survival ? ` (c, d) All patients by risk group on each scale. ${CURVES_CAPTION}` : ""}`}
      source="Shen et al., figure 4"
      panels={[
        ...fits.map(({ title, errors, genes, percentile }): PanelDefinition => ({
          title,
          draw: (canvas) =>
            drawErrorCurves(
              { errors, chosen: { size: genes.length, percentile }, domain, label },
              canvas,
            ),
        })),
        ...fits.map(({ title, genes, pooled }) =>
          createKaplanMeierPanel(
            `${title}, ${formatCount(genes.length, "gene")}`,
            pooled.survival,
            endpoint,
          ),
        ),
      ]}
    />
  );
}
