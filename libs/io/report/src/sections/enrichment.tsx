import { createPValueColumn, createTextColumn } from "@metafactor/components";
import { FALSE_DISCOVERY_RATE } from "@metafactor/evaluation";
import { drawEnrichmentBars } from "@metafactor/figures";
import {
  formatCount,
  formatEquation,
  formatInteger,
  formatList,
  formatPValue,
  getGeneSetTitle,
} from "@metafactor/messages";
import { formatScoreName } from "../genes";
import { createFractionColumn } from "../outcome-panels";
import { ReportFigure, ReportTable } from "../page";
import type { EnrichedList, ReportData, ReportFactors } from "../types";

const MAX_PLOTTED_SETS = 6;
const MAX_LISTED_SETS = 3;
const MAX_LISTED_GENES = 5;

export function EnrichmentSection({ enrichment = [], factors }: ReportData) {
  if (enrichment.length === 0) return null;
  return (
    <>
      <p>
        Each gene list was tested for over-representation of known gene sets, against the background
        of the genes that it was selected from.{" "}
        {enrichment.some(({ kind }) => kind === "meta-signature") &&
          "Correlated genes enter a meta-signature together even by chance, so its false discovery rates (FDR) are estimated by permuting the outcomes. "}
        Enrichment annotates a list, and does not validate it. Further sets are in enrichment.tsv.
      </p>
      {[...Map.groupBy(enrichment, ({ collection }) => collection)].map(([collection, lists]) => {
        const signature = lists.find(
          ({ kind, name }) => kind === "meta-signature" && name === "poe",
        );
        return (
          <>
            <h3>{collection}</h3>
            {signature && <MetaSignatureSets {...signature} />}
            <EnrichedSets lists={lists} factors={factors} />
          </>
        );
      })}
    </>
  );
}

function MetaSignatureSets({ sets, listSize, universe, collection }: EnrichedList) {
  if (sets.length === 0) return <p>No gene set has P &lt; 0.05 in the meta-signature.</p>;
  const topSets = sets.slice(0, MAX_PLOTTED_SETS);
  const bars = topSets.map((set) => ({
    name: getGeneSetTitle(set),
    inList: set.genes.length / listSize,
    overall: set.size / universe,
    note: formatEquation("FDR", formatPValue(set.falseDiscoveryRate)),
  }));
  return (
    <>
      <ReportFigure
        title={`Top gene sets of ${collection} in the meta-signature`}
        note={`Proportions of the ${formatCount(listSize, "annotated gene")} that the method of Shen et al. selected, and of the background of ${formatInteger(universe)}. A set with an FDR above ${FALSE_DISCOVERY_RATE} is not significantly enriched.`}
        source="Shen et al., figure 6"
        panels={[{ isWide: true, draw: (canvas) => drawEnrichmentBars(bars, canvas) }]}
      />
      <ReportTable<(typeof sets)[number]>
        title="Meta-signature genes in the top gene sets"
        note="The complete lists are in enrichment.tsv."
        rows={topSets}
        columns={[
          createTextColumn("Gene set", getGeneSetTitle),
          createPValueColumn("FDR", (set) => set.falseDiscoveryRate),
          createTextColumn("Genes", ({ genes }) => formatList(genes, 2 * MAX_LISTED_GENES)),
        ]}
      />
    </>
  );
}

function EnrichedSets({ lists, factors }: { lists: EnrichedList[]; factors?: ReportFactors }) {
  const results = lists.map(({ kind, name, sets }) => ({
    name:
      kind === "factor"
        ? formatScoreName(factors, name)
        : kind === "signature"
          ? name
          : `meta-signature (${name})`,
    sets: sets.filter(({ falseDiscoveryRate }) => falseDiscoveryRate < FALSE_DISCOVERY_RATE),
  }));
  const rows = results.flatMap(({ name, sets }) =>
    sets.slice(0, MAX_LISTED_SETS).map((set, rank) => ({ set, listName: rank === 0 && name })),
  );
  const unenriched = results.filter(({ sets }) => sets.length === 0).map(({ name }) => name);
  return (
    <>
      {rows.length > 0 && (
        <ReportTable<(typeof rows)[number]>
          title={`Enriched gene sets of ${lists[0].collection}`}
          note={`Up to ${MAX_LISTED_SETS} for each gene list, with an FDR under ${FALSE_DISCOVERY_RATE}.`}
          rows={rows}
          columns={[
            { heading: "Gene list", renderCell: ({ listName }) => listName },
            createTextColumn("Gene set", ({ set }) => getGeneSetTitle(set)),
            createFractionColumn("Overlap / set\u00a0size", ({ set }) => [
              set.genes.length,
              set.size,
            ]),
            createPValueColumn("FDR", ({ set }) => set.falseDiscoveryRate),
            createTextColumn("Genes", ({ set }) => formatList(set.genes, MAX_LISTED_GENES)),
          ]}
        />
      )}
      {unenriched.length > 0 && (
        <p>{`No gene set has an FDR under ${FALSE_DISCOVERY_RATE} in ${formatList(unenriched, 20)}.`}</p>
      )}
    </>
  );
}
