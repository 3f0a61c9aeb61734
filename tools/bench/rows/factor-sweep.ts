import { factorSettings, fitFactors } from "@metafactor/factor";
import { combineCosts, fitLinearCost } from "../cost";
import {
  type PreparedExpression,
  buildFactorModel,
  createPaperSimulation,
  formatDimensions,
} from "../inputs";
import { createMeteredRunner, timeInSubprocess } from "../measure";
import { BFRM_PEER, createBfrmFactorModel, runBfrm } from "../peers/bfrm";
import { withPeer } from "../peers/peer";
import type { PeerComparison, Benchmark } from "../benchmark";

const KINDS = [
  { name: "Gaussian", gaussian: true, target: 10 },
  { name: "Dirichlet process", gaussian: false, target: 25 },
];
const MAX_SWEEPS = 500;
const PEER_SWEEPS = [70, 350] as const;

/**
 * Returns the total cost of the chains' tasks, including initialisation and diagnostics, per sweep.
 */
export async function runFactorSweeps(
  input: PreparedExpression & { factors: number; gaussian: boolean },
) {
  const { run, save, costs } = createMeteredRunner();
  const cohort = { expression: await save(input.expression), controls: await save(input.controls) };
  const settings = factorSettings.parse({ gaussian: input.gaussian, maxSweeps: MAX_SWEEPS });
  const { convergence } = await fitFactors(run, cohort, input.factors, settings, "1");
  return combineCosts([1 / (convergence.chains * convergence.sweeps), costs["factor.advance"]]);
}

export default (async () => {
  const { planted, ...model } = buildFactorModel(createPaperSimulation());
  const factors = planted.rowIds.length;
  const comparisons: PeerComparison[] = [];
  for (const { name, gaussian, target } of KINDS) {
    const { output, cost } = await timeInSubprocess(runFactorSweeps, {
      ...model,
      factors,
      gaussian,
    });
    const costModel = await withPeer(BFRM_PEER, (program) =>
      fitLinearCost(PEER_SWEEPS, async (sweeps) => {
        return (await runBfrm(program, createBfrmFactorModel(model, factors, gaussian), sweeps))
          .cost;
      }),
    );
    comparisons.push({
      work: `Factor sweep, ${formatDimensions(model.expression)}, ${name}`,
      ours: { ...output, peakBytes: cost.peakBytes },
      peer: BFRM_PEER,
      theirs: costModel?.step,
      target,
    });
  }
  return { comparisons };
}) satisfies Benchmark;
