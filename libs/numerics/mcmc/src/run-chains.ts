import { createRange, scaleVector, computeSum } from "@metafactor/matrix";
import { type AnyTask, defineTask, type Ref, type TaskRunner, type Task } from "@metafactor/task";
import {
  addSums,
  advanceChain,
  type Sampler,
  type ChainSegmentPlan,
  type RunningSums,
} from "./chain";
import { assessConvergence, type ConvergenceDiagnostics } from "./convergence";
import { type RandomStream, deriveSubstream } from "./random";
import type { ChainSettings } from "./settings";

export interface SamplerDefinition<Problem, State, Totals extends RunningSums, Fit> extends Pick<
  Task<never, never>,
  "kind" | "service"
> {
  /** A dynamic import, so that only the workers of `service` load the sampler's code. */
  importSampler: () => Promise<Sampler<Problem, State, Totals>>;
  /** Converts posterior means to the method's result. */
  summarize: (problem: Problem, means: Totals) => Fit | Promise<Fit>;
  warmup: number;
  /** The length of the first segment, and so the minimum number of retained sweeps. */
  sweeps: number;
}

export interface McmcResult<Fit> {
  fit: Ref<Fit>;
  convergence: ConvergenceDiagnostics;
}

export interface ChainRunner<Problem, Fit> {
  tasks: AnyTask[];
  /** Runs chains, one task per segment, until they converge or reach `maxSweeps`. */
  run: (
    run: TaskRunner,
    problem: Ref<Problem>,
    settings: ChainSettings,
    stream: RandomStream,
  ) => Promise<McmcResult<Fit>>;
}

const DRAWS_IN_FIRST_SEGMENT = 250;
/** Segments grow with the chain, up to this multiple of the first segment's length. */
const MAX_SEGMENT_MULTIPLE = 8;
/** A chain that needs extending had too short a warm-up, so this fraction of it is discarded. */
const DISCARDED_FRACTION = 1 / 4;

export function defineSampler<Problem, State, Totals extends RunningSums, Fit>(
  definition: SamplerDefinition<Problem, State, Totals, Fit>,
): ChainRunner<Problem, Fit> {
  const { kind, service, importSampler, summarize } = definition;

  const advanceTask = defineTask({
    kind: `${kind}.advance`,
    service,
    async run(
      input: { problem: Ref<Problem>; state?: Ref<State> } & ChainSegmentPlan,
      { load, save },
    ) {
      const loaded = await Promise.all([load(input.problem), input.state && load(input.state)]);
      const segment = advanceChain(await importSampler(), ...loaded, input);
      const saving = [save(segment.state), save(segment.sums), save(segment.draws)] as const;
      const [state, sums, draws] = await Promise.all(saving);
      return { state, sums, draws };
    },
  });

  const assessTask = defineTask({
    kind: `${kind}.assess`,
    service,
    run: async ({ draws }: { draws: Ref<Float32Array[]>[][] }, { load }) =>
      assessConvergence(await Promise.all(draws.map((chain) => Promise.all(chain.map(load))))),
  });

  const averageTask = defineTask({
    kind: `${kind}.average`,
    service,
    async run(
      input: { problem: Ref<Problem>; sums: Ref<Totals>[]; sweeps: number },
      { load, save },
    ) {
      const means = structuredClone(await load(input.sums[0]));
      for (const sums of input.sums.slice(1)) addSums(means, await load(sums));
      for (const values of Object.values(means)) scaleVector(values, 1 / input.sweeps);
      return save<Fit>(await summarize(await load(input.problem), means));
    },
  });

  return {
    tasks: [advanceTask, assessTask, averageTask],
    async run(run, problem, { chains, maxSweeps }, stream) {
      const warmup = Math.min(definition.warmup, maxSweeps >> 2);
      const firstLength = Math.min(definition.sweeps, maxSweeps - warmup);
      const thin = Math.max(1, Math.floor(firstLength / DRAWS_IN_FIRST_SEGMENT));
      const retainedRounds: {
        sweeps: number;
        chains: Awaited<ReturnType<typeof advanceTask.run>>[];
      }[] = [];
      const countRetainedSweeps = () => computeSum(retainedRounds.map((round) => round.sweeps));

      for (let completedSweeps = 0; ;) {
        const length =
          Math.min(
            MAX_SEGMENT_MULTIPLE,
            Math.max(1, Math.round(completedSweeps / firstLength / 2)),
          ) * firstLength;
        const plan = { warmup: completedSweeps === 0 ? warmup : 0, thin };
        const sweeps = Math.min(length, maxSweeps - completedSweeps - plan.warmup);
        const segments = createRange(chains).map((chain) => {
          const state = retainedRounds.at(-1)?.chains[chain].state;
          const path = deriveSubstream(stream, "chain", chain, completedSweeps);
          return run(advanceTask, {
            problem,
            ...(state && { state }),
            ...plan,
            sweeps,
            stream: path,
          });
        });
        retainedRounds.push({ sweeps, chains: await Promise.all(segments) });
        completedSweeps += plan.warmup + sweeps;
        while (
          completedSweeps - countRetainedSweeps() + retainedRounds[0].sweeps <=
          DISCARDED_FRACTION * completedSweeps
        )
          retainedRounds.shift();

        const draws = createRange(chains).map((chain) =>
          retainedRounds.map((round) => round.chains[chain].draws),
        );
        const assessment = await run(assessTask, { draws });
        if (assessment.converged || completedSweeps >= maxSweeps) {
          const sums = retainedRounds.flatMap((round) =>
            round.chains.map((segment) => segment.sums),
          );
          return {
            fit: await run(averageTask, { problem, sums, sweeps: chains * countRetainedSweeps() }),
            convergence: {
              ...assessment,
              sweeps: completedSweeps,
              keptSweeps: countRetainedSweeps(),
            },
          };
        }
      }
    },
  };
}
