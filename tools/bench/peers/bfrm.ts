import { type Matrix, getRows, transpose } from "@metafactor/matrix";
import { timeProgram, withTemporaryDirectory } from "../program";
import type { ResourceUsage, PeerProgram } from "../benchmark";
import { formatNumberLines, formatParameterLines, readNumberLines } from "./peer";

export const BFRM_PEER: PeerProgram = { name: "BFRM", variable: "BENCH_BFRM" };

/** By default BFRM discards 2,000 sweeps and keeps 5,000. Shorter runs keep that proportion. */
export const BFRM_SWEEPS = 7000;
const BURN_IN_FRACTION = 2 / 7;

export interface BfrmModel {
  expression: Matrix;
  /** The known terms × samples, without the intercept. */
  terms: Matrix;
  parameters: Record<string, number>;
}

/** The regression of Merl et al. BFRM's noise prior parameters are twice `shape` and `rate`. */
export function createBfrmRegression(
  expression: Matrix,
  terms: Matrix,
  [shape, rate]: readonly [number, number],
): BfrmModel {
  const priors = { PriorRhoMean: 0.0001, PriorRhoN: 20, PriorPsia: 2 * shape, PriorPsib: 2 * rate };
  return { expression, terms, parameters: { ...priors, NonGaussianFactors: 0, ShapeOfB: 0 } };
}

/** A model of standardised variables, of which the first `factorCount` are the founders. */
export function createBfrmFactorModel(
  { expression, controls }: { expression: Matrix; controls: Matrix },
  factorCount: number,
  gaussian: boolean,
): BfrmModel {
  const parameters = {
    NLatentFactors: factorCount,
    NonGaussianFactors: Number(!gaussian),
    PriorInterceptMean: 0,
    PriorTauDesigna: 2,
    PriorTauLatenta: 2,
  };
  return { expression, terms: controls, parameters };
}

/** Runs BFRM. `probability` is variables × (terms and factors), without the intercept. */
export function runBfrm(
  program: string,
  { expression, terms, parameters }: BfrmModel,
  sweeps: number,
  seed = 1,
): Promise<{ cost: ResourceUsage; probability: number[] }> {
  const burnIn = Math.round(BURN_IN_FRACTION * sweeps);
  const files = {
    "x.txt": formatNumberLines(getRows(expression)),
    "h.txt": formatNumberLines(getRows(transpose(terms)).map((sample) => [1, ...sample])),
    "parameters.txt": formatParameterLines({
      DataFile: "x.txt",
      HFile: "h.txt",
      NVariables: expression.rowIds.length,
      NObservations: expression.columnIds.length,
      NDesignVariables: 1 + terms.rowIds.length,
      Burnin: burnIn,
      nMCSamples: sweeps - burnIn,
      // BFRM's seed must be between 0 and 1.
      RandomSeed: (seed * Math.SQRT2) % 1,
      ...parameters,
    }),
  };
  return withTemporaryDirectory(files, async (directory) => {
    const cost = await timeProgram(directory, program, ["parameters.txt"]);
    const rows = await readNumberLines(directory, "mPostPib.txt");
    return { cost, probability: rows.flatMap((row) => row.slice(1)) };
  });
}
