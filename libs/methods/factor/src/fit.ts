import { createInputError } from "@metafactor/errors";
import { type Matrix, createRange } from "@metafactor/matrix";
import {
  defineSampler,
  type McmcResult,
  RandomGenerator,
  type RandomStream,
  deriveSubstream,
} from "@metafactor/mcmc";
import {
  type AnyTask,
  defineTask,
  withStage,
  type Ref,
  type TaskRunner,
  type TaskContext,
} from "@metafactor/task";
import {
  type CandidateVariables,
  type StandardizedFeatures,
  collectCandidates,
  getMaxFactorCount,
  packStandardizedRows,
} from "./candidates";
import { createFactorPrior } from "./model";
import { prepareFeaturesTask } from "./prepare";
import type { SearchResult } from "./search/evolutionary-search";
import type { SearchPlan } from "./search/growing-model";
import { type FactorSettings, searchSettings, type SearchSettings } from "./settings";
import { type FactorFit, type NamedProblem, summarizeFactors } from "./summary";

export interface FactorInput {
  /** Features × samples, without missing values, on any scale. */
  expression: Ref<Matrix>;
  /** Artefact controls × samples. */
  controls?: Ref<Matrix>;
}

export interface AnchoredFactorInput extends FactorInput {
  /**
   * Signature scores × samples, on any scale. Only those named in `anchors` enter the model. If
   * this is a promise, `expression` is standardized concurrently.
   */
  signatures?: Ref<Matrix> | Promise<Ref<Matrix> | undefined>;
  /**
   * Row ids of `signatures` or `expression`. If empty, the search finds the cohort's main factors.
   */
  anchors: string[];
}

const SHEARS_PER_SWEEP = 8;

interface CandidateSources {
  features: Ref<StandardizedFeatures>;
  anchors: string[];
  signatures?: Ref<Matrix>;
  controls?: Ref<Matrix>;
}

async function loadCandidates(
  sources: CandidateSources,
  load: TaskContext["load"],
): Promise<CandidateVariables> {
  const { features, anchors, signatures, controls } = sources;
  return collectCandidates(await load(features), anchors, {
    controls: controls && (await load(controls)),
    signatures: signatures && (await load(signatures)),
  });
}

type SearchInput = { candidates: CandidateSources; settings: SearchPlan; stream: RandomStream };

const restartTask = defineTask({
  kind: "factor.restart",
  service: "factor",
  async run({ candidates, settings, stream }: SearchInput, { load, save }) {
    const { runEvolutionarySearch } = await import("./search/evolutionary-search");
    return save(
      runEvolutionarySearch(
        await loadCandidates(candidates, load),
        settings,
        new RandomGenerator(stream),
      ),
    );
  },
});

const consensusTask = defineTask({
  kind: "factor.consensus",
  service: "factor",
  async run(
    input: SearchInput & { restarts: Ref<SearchResult>[]; gaussian: boolean },
    { load, save },
  ) {
    const { buildConsensus } = await import("./search/consensus");
    const { settings, stream } = input;
    const candidates = await loadCandidates(input.candidates, load);
    const restarts = await Promise.all(input.restarts.map(load));
    const { variables, scores } = buildConsensus(
      candidates,
      restarts,
      settings,
      new RandomGenerator(stream),
    );
    return save<NamedProblem>({
      ...createNamedProblem(candidates, variables, scores, {
        ...settings,
        gaussian: input.gaussian,
      }),
      minGenes: settings.minGenes,
      restarts: restarts.map((result) => result.scores),
    });
  },
});

type ModelSettings = Pick<FactorSettings, "gaussian" | "noisePrior">;

const founderModelTask = defineTask({
  kind: "factor.found",
  service: "factor",
  async run(
    input: { candidates: CandidateSources; factors: number; stream: RandomStream } & ModelSettings,
    { load, save },
  ) {
    const candidates = await loadCandidates(input.candidates, load);
    const maxFactorCount = Math.min(candidates.ids.length, getMaxFactorCount(candidates));
    if (!(input.factors >= 1 && input.factors <= maxFactorCount)) {
      throw createInputError({
        message: `${candidates.ids.length} features in ${candidates.sampleIds.length} samples cannot support ${input.factors} factors.`,
        remedy: `Ask for 1 to ${maxFactorCount}.`,
      });
    }
    const { findInitialScores } = await import("./pilot-chains");
    const founders = createRange(input.factors).map(candidates.getRow);
    const settings = { ...input, threshold: searchSettings.parse({}).threshold };
    const problem = createNamedProblem(
      candidates,
      createRange(candidates.ids.length),
      founders,
      settings,
    );
    return save({ ...problem, start: findInitialScores(problem, input.stream) });
  },
});

function createNamedProblem(
  candidates: CandidateVariables,
  variables: number[],
  scores: ArrayLike<number>[],
  { gaussian, noisePrior, threshold }: ModelSettings & { threshold: number },
): NamedProblem {
  const { sampleIds, anchors, signatures, controls } = candidates;
  return {
    samples: sampleIds.length,
    variables: packStandardizedRows(variables.map(candidates.getRow)),
    controls,
    start: packStandardizedRows(scores),
    founders: scores.length,
    prior: createFactorPrior(noisePrior),
    gaussian,
    shears: SHEARS_PER_SWEEP,
    variableIds: variables.map((row) => candidates.ids[row]),
    sampleIds,
    threshold,
    anchors,
    signatures,
    restarts: [],
  };
}

const chains = defineSampler({
  kind: "factor",
  service: "factor",
  importSampler: async () => (await import("./sampler")).createFactorSampler,
  summarize: summarizeFactors,
  warmup: 100,
  sweeps: 250,
});

export const factorTasks: AnyTask[] = [
  restartTask,
  consensusTask,
  founderModelTask,
  ...chains.tasks,
];

/** Fits a factor model to every feature, with the first `factors` rows as founders. */
export async function fitFactors(
  run: TaskRunner,
  { expression, controls }: FactorInput,
  factors: number,
  settings: FactorSettings,
  stream: RandomStream,
): Promise<McmcResult<FactorFit>> {
  const runFit = withStage(run, "factor fit");
  const { gaussian, noisePrior } = settings;
  const candidates = {
    features: await run(prepareFeaturesTask, expression, "ingest"),
    controls,
    anchors: [],
  };
  const problem = await runFit(founderModelTask, {
    candidates,
    factors,
    stream,
    gaussian,
    ...(noisePrior && { noisePrior }),
  });
  return chains.run(runFit, problem, settings, stream);
}

/** Runs `restarts` evolutionary searches from the anchors, and fits their consensus model. */
export async function searchFactors(
  run: TaskRunner,
  cohort: AnchoredFactorInput,
  {
    chains: chainCount,
    maxSweeps,
    gaussian,
    restarts,
    ...settings
  }: FactorSettings & SearchSettings,
  stream: RandomStream,
): Promise<McmcResult<FactorFit>> {
  const runSearch = withStage(run, "factor search");
  const [features, signatures] = await Promise.all([
    run(prepareFeaturesTask, cohort.expression, "ingest"),
    cohort.signatures,
  ]);
  const candidates = { features, signatures, controls: cohort.controls, anchors: cohort.anchors };
  const results = createRange(restarts).map((index) =>
    runSearch(restartTask, {
      candidates,
      settings,
      stream: deriveSubstream(stream, "restart", index),
    }),
  );
  const problem = await runSearch(consensusTask, {
    candidates,
    settings,
    gaussian,
    restarts: await Promise.all(results),
    stream: deriveSubstream(stream, "consensus"),
  });
  return chains.run(
    withStage(run, "factor fit"),
    problem,
    { chains: chainCount, maxSweeps },
    stream,
  );
}
