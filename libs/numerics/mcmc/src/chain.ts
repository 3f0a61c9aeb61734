import { type Arena, withArena } from "@metafactor/kernels";
import { RandomGenerator, type RandomStream } from "./random";

export type RunningSums = Record<string, Float64Array>;

/** A running Markov chain. Its memory is allocated in the arena. */
export interface Chain<State, Totals extends RunningSums> {
  sweep: () => void;
  /** The current values of a bounded set of quantities, for convergence diagnostics. */
  getMonitoredValues: () => number[];
  /** Sums over the sweeps since the last call. */
  drainSums: () => Totals;
  /** The state needed to resume the chain in another task, copied out of the arena. */
  getState: () => State;
}

/** Builds a chain from a saved `state`, or from the problem's initial values. */
export type Sampler<Problem, State, Totals extends RunningSums> = (
  arena: Arena,
  random: RandomGenerator,
  problem: Problem,
  state?: State,
) => Chain<State, Totals>;

export interface ChainSegmentPlan {
  /** Each segment has its own random stream, so no generator state is passed between tasks. */
  stream: RandomStream;
  /** The number of initial sweeps to discard. */
  warmup: number;
  sweeps: number;
  /** Monitored quantities are kept at every `thin`-th sweep. */
  thin: number;
}

export interface ChainSegment<State, Totals> {
  state: State;
  sums: Totals;
  /** For each monitored quantity, its draws. */
  draws: Float32Array[];
}

/** Kernels sum in single precision, so sums are flushed to double precision at this interval. */
const SWEEPS_PER_SUM = 100;

export function advanceChain<Problem, State, Totals extends RunningSums>(
  sampler: Sampler<Problem, State, Totals>,
  problem: Problem,
  state: State | undefined,
  { stream, warmup, sweeps, thin }: ChainSegmentPlan,
): ChainSegment<State, Totals> {
  return withArena((arena) => {
    const chain = sampler(arena, new RandomGenerator(stream), problem, state);
    for (let sweep = 0; sweep < warmup; sweep++) chain.sweep();
    const sums = chain.drainSums();
    for (const values of Object.values(sums)) values.fill(0);
    const draws = chain.getMonitoredValues().map(() => new Float32Array(Math.floor(sweeps / thin)));
    for (let sweep = 1; sweep <= sweeps; sweep++) {
      chain.sweep();
      if (sweep % thin === 0) {
        chain
          .getMonitoredValues()
          .forEach((value, quantity) => (draws[quantity][sweep / thin - 1] = value));
      }
      if (sweep % SWEEPS_PER_SUM === 0 || sweep === sweeps) addSums(sums, chain.drainSums());
    }
    return { state: chain.getState(), sums, draws };
  });
}

export function addSums(target: RunningSums, addition: RunningSums): void {
  for (const [name, values] of Object.entries(target)) {
    const added = addition[name];
    for (let i = 0; i < values.length; i++) values[i] += added[i];
  }
}
