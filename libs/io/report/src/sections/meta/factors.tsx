import {
  createCountColumn,
  createDecimalColumn,
  createNumberColumn,
  createTextColumn,
} from "@metafactor/components";
import { rankCovariates } from "@metafactor/survival";
import { formatCount, formatProbability } from "@metafactor/messages";
import { getFactorGenes, formatScoreName } from "../../genes";
import { ReportTable } from "../../page";
import type { ReportMetaSignature } from "../../types";
import { STABILITY_COLUMN } from "../factors";

const MAX_LISTED_FACTORS = 8;

/** Lists the most prognostic factors of the model that the method `factors` uses. */
export function PooledFactorTable({ factors }: ReportMetaSignature) {
  if (!factors?.survival) return null;
  const { fit, survival, shared } = factors;
  const rows = rankCovariates(survival)
    .slice(0, MAX_LISTED_FACTORS)
    .map((covariate) => {
      const index = fit.scores.rowIds.indexOf(covariate.name);
      return { ...covariate, factor: fit.factors[index], ...getFactorGenes(factors, index) };
    });
  return (
    <ReportTable<(typeof rows)[number]>
      title="The most prognostic factors of the pooled studies"
      note={`The method "factors" uses ${shared ? "the model of the section Factors" : "a search without anchors"}, with ${formatCount(fit.factors.length, "factor")}${shared ? "" : ", whose numbering is unrelated to that of other tables"}. That model is fitted to the expression of every study, without outcomes; the risk score uses every factor, and is refitted in each split. This table is from a survival search in all studies, with a baseline hazard for each. The hazard ratio per SD is averaged over models with and without the factor. Stability is the proportion of independent searches that found it. Arrows give the sign of each loading.`}
      rows={rows}
      columns={[
        createTextColumn("Factor", ({ name }) => formatScoreName(factors, name)),
        createNumberColumn(
          "Inclusion probability",
          (row) => row.inclusionProbability,
          formatProbability,
        ),
        createDecimalColumn("Hazard\u00a0ratio", ({ coefficient }) => Math.exp(coefficient)),
        createCountColumn("Genes", ({ size }) => size),
        STABILITY_COLUMN,
        createTextColumn("Largest loadings", ({ topGenes }) => topGenes),
      ]}
    />
  );
}
