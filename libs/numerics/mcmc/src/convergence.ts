import { computeSum } from "@metafactor/matrix";
import { computeChainDiagnostics } from "./diagnostics";

export const R_HAT_LIMIT = 1.05;
/** The fraction of monitored quantities whose R-hat must be below `R_HAT_LIMIT`. */
export const MIN_CONVERGED_FRACTION = 0.95;
/** Longer chains are thinned to about this many draws, which bounds the cost of diagnostics. */
const DRAWS_PER_CHAIN = 250;

export interface ConvergenceDiagnostics {
  /** False if the chains reached `maxSweeps` without converging. */
  converged: boolean;
  chains: number;
  /** Sweeps per chain, including discarded sweeps. */
  sweeps: number;
  /** Sweeps per chain that contribute to the results. */
  keptSweeps: number;
  /** The fraction of monitored quantities with an R-hat below `R_HAT_LIMIT`. */
  share: number;
  /** The R-hat of each monitored quantity. */
  rHat: number[];
  /**
   * The effective sample size of each quantity's thinned draws: a lower bound for the full chains.
   */
  effectiveSize: number[];
  /** Each chain's thinned draws of the quantity with the worst R-hat. */
  worstTrace: number[][];
}

/** `draws` is indexed by chain, then segment, then quantity. */
export function assessConvergence(
  draws: Float32Array[][][],
): Omit<ConvergenceDiagnostics, "sweeps" | "keptSweeps"> {
  const getTraces = (quantity: number) =>
    draws.map((segments) => thinDraws(segments.map((segment) => segment[quantity])));
  const diagnoses = draws[0][0].map((_, quantity) => computeChainDiagnostics(getTraces(quantity)));
  const rHat = diagnoses.map((diagnosis) => diagnosis.rHat);
  const fraction = rHat.filter((value) => value < R_HAT_LIMIT).length / rHat.length;
  return {
    converged: fraction >= MIN_CONVERGED_FRACTION,
    chains: draws.length,
    share: fraction,
    rHat,
    effectiveSize: diagnoses.map((diagnosis) => diagnosis.effectiveSize),
    worstTrace: getTraces(rHat.indexOf(Math.max(...rHat))),
  };
}

/** Concatenates `segments`, thinned to about `DRAWS_PER_CHAIN` draws. */
function thinDraws(segments: Float32Array[]): number[] {
  const total = computeSum(segments.map(({ length }) => length));
  const step = Math.max(1, Math.floor(total / DRAWS_PER_CHAIN));
  const draws: number[] = [];
  let index = 0;
  for (const segment of segments) {
    for (; index < segment.length; index += step) draws.push(segment[index]);
    index -= segment.length;
  }
  return draws;
}
