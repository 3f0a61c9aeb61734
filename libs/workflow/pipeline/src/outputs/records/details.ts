import { type SignatureDetail, DETAIL_VERSION, type TopGeneSets } from "@metafactor/figure-data";
import type { SignatureRecord } from "@metafactor/records";
import type { EnrichedList } from "@metafactor/report";
import { getByName } from "@metafactor/study";
import type { TaskContext } from "@metafactor/task";
import {
  getFactorWarnings,
  formatList,
  getGeneSetTitle,
  getFactorConvergenceWarnings,
  getRegressionConvergenceWarnings,
} from "@metafactor/messages";
import { createStudyCurves } from "./detail-curves";
import { type GeneSource, createGeneSource, createScoreHeatMap } from "./detail-heat-map";
import { type LoadedAnalysisResults, findApparentEvaluation } from "../load-results";
import { findScoreEvaluation } from "../load-validations";
import { loadProbeLookup, type ProbeLookup } from "../probe-lookup";
import { getMetaWarnings } from "../report/warnings";

const MAX_SETS = 8;
const MAX_GENES_PER_SET = 30;

/** Saves the figure data of each signature's explorer page, and returns `lists` with its blob hash in `detail`. */
export async function attachDetails(
  lists: SignatureRecord[],
  loaded: LoadedAnalysisResults,
  { load, save }: Pick<TaskContext, "load" | "save">,
): Promise<SignatureRecord[]> {
  const sources = new Map<string, GeneSource>();
  for (const study of loaded.studies) {
    if (lists.some(({ studies }) => studies.includes(study.name))) {
      sources.set(
        study.name,
        createGeneSource(await load(study.genes), await load(study.expression)),
      );
    }
  }
  const probes = loaded.factors && (await loadProbeLookup(loaded.factors.cohort, load));
  return Promise.all(
    lists.map(async (item) => {
      const { blob } = await save<SignatureDetail>({
        version: DETAIL_VERSION,
        heatMap: createScoreHeatMap(item, sources),
        enrichment: loaded.enrichment
          .filter(({ kind, name }) => kind === item.kind && name === item.name)
          .map(getTopGeneSets),
        ...createStudyCurves(item, loaded.endpoints, (study) =>
          findEvaluation(loaded, item, study),
        ),
        ...getAnnotations(item, loaded, probes),
      });
      return { ...item, detail: blob };
    }),
  );
}

function findEvaluation(
  loaded: LoadedAnalysisResults,
  { kind, name }: SignatureRecord,
  study: string,
) {
  if (kind !== "meta-signature") {
    return (
      findScoreEvaluation(loaded.validations, name, study) ??
      findApparentEvaluation(loaded, name, study)
    );
  }
  const heldOut = loaded.meta!.heldOut.find(({ method }) => method === name)!;
  return heldOut.studies.find((item) => item.study === study)!.evaluation;
}

function getTopGeneSets({ collection, listSize, universe, sets }: EnrichedList): TopGeneSets {
  return {
    collection,
    listSize,
    universe,
    sets: sets.slice(0, MAX_SETS).map((set) => ({
      name: getGeneSetTitle(set),
      size: set.size,
      overlap: set.genes.length,
      genes: set.genes.slice(0, MAX_GENES_PER_SET),
      pValue: set.pValue,
      falseDiscoveryRate: set.falseDiscoveryRate,
    })),
  };
}

function getAnnotations(
  { kind, name, studies }: SignatureRecord,
  { experiments, factors, validations, meta }: LoadedAnalysisResults,
  probes?: ProbeLookup,
): Pick<SignatureDetail, "factor" | "cautions"> {
  if (kind === "meta-signature") return { factor: null, cautions: getMetaWarnings(meta!) };
  const uncoveredStudies = validations
    .filter(({ coverage }) => coverage.some((score) => score.name === name && score.withheld))
    .map(({ study }) => study);
  const withheld =
    uncoveredStudies.length > 0
      ? [`The genes of ${formatList(uncoveredStudies)} cannot determine ${name}.`]
      : [];
  if (kind === "signature") {
    if (studies.length === 0) return { factor: null, cautions: withheld };
    const convergenceMessages = getRegressionConvergenceWarnings(
      experiments.find(({ study }) => study === studies[0])!,
    );
    return { factor: null, cautions: [...convergenceMessages, ...withheld] };
  }
  const summary = getByName(factors!.fit.factors, name);
  const { anchorCorrelation: correlation, label, stability } = summary;
  const getName = (id: string) => probes?.get(id)?.symbol ?? id;
  const founder = getName(summary.founder);
  return {
    factor: {
      founder,
      anchor: correlation === null ? null : { name: founder, correlation, follows: label !== null },
      stability,
    },
    cautions: [
      ...getFactorConvergenceWarnings(factors!),
      ...getFactorWarnings({ factors: [summary] }, getName),
      ...withheld,
    ],
  };
}
