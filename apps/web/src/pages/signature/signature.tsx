import { WarningList } from "@metafactor/components";
import type { SignatureDetail, FactorProperties } from "@metafactor/figures";
import {
  formatCount,
  formatDecimal,
  formatEquation,
  formatInteger,
  formatPercent,
  formatPValue,
  formatRatio,
  getOutcomeTerms,
  getOutcomeTypes,
} from "@metafactor/messages";
import { useRoute } from "preact-iso/router";
import { fetchStoredValue } from "../../api/client";
import type { JsonQueryResponse } from "../../api/types";
import { useLoad, useQuery } from "../../api/use-load";
import { usePages } from "../../api/use-pages";
import { Chart } from "../../parts/chart";
import { DownloadButton, saveTable } from "../../parts/download";
import { GeneLinks, RunLink, formatSignatureName, StudyLinks } from "../../parts/links";
import { MatchTable } from "../../parts/lists";
import { Card, SummaryStatistics, PageLayout } from "../../parts/page";
import { EmptyState, LoadBoundary } from "../../parts/load-states";
import { SignatureGenes } from "./genes";
import { SignatureOutcomes } from "./outcomes";

type SignatureResponse = JsonQueryResponse<"getSignature">;

export function SignaturePage() {
  const { id } = useRoute().params;
  return (
    <LoadBoundary title="Signature" load={useQuery("getSignature", { signature: id })}>
      {(response) => <Signature {...response} />}
    </LoadBoundary>
  );
}

function Signature(response: SignatureResponse) {
  const { signature, loadings, scores, pooled, detail: hash } = response;
  const { id, name, kind, studies, studyVersions, runId, runName } = signature;
  const detail = useLoad(`detail ${hash}`, () =>
    hash ? fetchStoredValue<SignatureDetail>(hash) : Promise.resolve(null),
  );
  const similar = usePages("findSimilar", { signature: id }, ({ matches }) => matches, { size: 8 });
  const {
    factor,
    cautions = [],
    survival = [],
    roc = [],
    heatMap,
    enrichment = [],
  } = detail.value ?? {};

  function saveScores(): void {
    const rows = scores.flatMap(({ study, studyVersion, samples, values }) =>
      samples.map((sample, index) => [study, sample, values[index], studyVersion]),
    );
    saveTable(`${name} scores`, ["study", "sample", "score", "study_version"], rows);
  }
  const lead = (
    <>
      {studies.length > 0 ? (
        <>
          Estimated in <StudyLinks names={studies} versions={studyVersions} />, by
        </>
      ) : (
        "A gene list supplied to"
      )}{" "}
      the run <RunLink id={runId} name={runName} />. {factor && describeFounder(factor)}
    </>
  );
  const actions = (
    <>
      <a class="button" href={`/runs/${runId}/provenance`}>
        Provenance
      </a>
      {scores.length > 0 && (
        <DownloadButton label="Scores" of="every sample, as TSV" run={saveScores} />
      )}
    </>
  );
  const topGenes = [...new Set(loadings.map(({ symbol, feature }) => symbol ?? feature))].slice(
    0,
    3,
  );
  const terms = getOutcomeTerms(
    getOutcomeTypes(response.outcomes.filter(({ counted }) => counted)),
  );
  const estimate = pooled?.hazardRatio ?? pooled?.oddsRatio;
  const [ratio, limits] = formatRatio(estimate).split(/ \(|\)/);
  return (
    <PageLayout
      eyebrow={
        <>
          {kind} <code>{id}</code>
        </>
      }
      title={formatSignatureName(signature)}
      lead={lead}
      actions={actions}
    >
      <SummaryStatistics
        facts={[
          {
            name: "Genes",
            value: formatInteger(signature.geneCount),
            note: <GeneLinks symbols={topGenes} />,
          },
          estimate && {
            name: `Pooled ${terms.ratio}`,
            value: ratio,
            note: `95% CI ${limits}, ${formatEquation("P", formatPValue(estimate.pValue))}`,
          },
          pooled && {
            name: "Tested in",
            value: formatCount(pooled.studyCount, "study", "studies"),
            note: `${formatCount(pooled.eventCount, terms.event)} in ${formatCount(pooled.patientCount, "patient")}`,
          },
          factor?.stability != null && {
            name: "Stability",
            value: formatPercent(factor.stability),
            note: "of searches found it",
          },
        ]}
      />
      <WarningList isCollapsible sentences={cautions} />
      <SignatureOutcomes {...response} />
      <LoadBoundary load={detail}>
        {() => (
          <>
            <div class="grid">
              {survival.map((curves) => (
                <Chart
                  about={name}
                  data={curves}
                  make={(figures, data) => figures.createSurvivalFigure(data)}
                />
              ))}
              {roc.map((curve) => (
                <Chart
                  about={name}
                  data={curve}
                  make={(figures, data) => figures.createRocFigure(data)}
                />
              ))}
            </div>
            {heatMap && (
              <Chart
                about={name}
                data={heatMap}
                make={(figures, data) => figures.createHeatMapFigure(data)}
              />
            )}
          </>
        )}
      </LoadBoundary>
      <SignatureGenes about={name} loadings={loadings} />
      <div class="grid">
        {enrichment.map(
          (sets) =>
            sets.sets.length > 0 && (
              <Chart
                about={name}
                data={sets}
                make={(figures, data) => figures.createEnrichmentFigure(data)}
              />
            ),
        )}
      </div>
      {detail.value && enrichment.every(({ sets }) => sets.length === 0) && (
        <Card title="Enrichment">
          <EmptyState>
            {enrichment.length > 0
              ? "No gene set has P < 0.05."
              : "Its run did not test it against any gene sets."}
          </EmptyState>
        </Card>
      )}
      <MatchTable title="Similar signatures" about={name} rows={similar} />
    </PageLayout>
  );
}

function describeFounder({ founder, anchor }: FactorProperties): string {
  if (!anchor) return `It was founded by ${founder}.`;
  const r = `(r = ${formatDecimal(anchor.correlation)})`;
  return anchor.follows
    ? `It is correlated with its anchor ${anchor.name} ${r}.`
    : `The anchor ${anchor.name} founded it, but it has drifted from that anchor ${r}.`;
}
