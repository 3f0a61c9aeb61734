// The two scales on which Shen et al. pool studies. Neither depends on outcomes.
import { findCommonGenes, type PoolingScale, standardizeGlobally } from "@metafactor/classifier";
import { type PredictionFeatures, type FitContext, selectTumors } from "@metafactor/learning";
import { type Matrix, selectRowsById } from "@metafactor/matrix";
import { type McmcResult, deriveSubstream } from "@metafactor/mcmc";
import { fitPoe, type PoeFit, type PoeSettings } from "@metafactor/poe";
import { defineTask, withStage, type Ref, type TaskRunner } from "@metafactor/task";

export interface TransformSettings {
  scale: PoolingScale;
  seed: number;
  chainSettings: PoeSettings;
}

export const findCommonGenesTask = defineTask({
  kind: "learner.shen.common-genes",
  service: "projection",
  async run(expressions: Ref<Matrix>[], { load, save }) {
    const matrices = await Promise.all(expressions.map(load));
    return save(findCommonGenes(matrices.map(({ rowIds }) => rowIds)));
  },
});

const selectGenes = defineTask({
  kind: "learner.shen.select-genes",
  service: "projection",
  run: async (input: { expression: Ref<Matrix>; genes: Ref<string[]> }, { load, save }) =>
    save(selectRowsById(await load(input.expression), await load(input.genes))),
});

const standardize = defineTask({
  kind: "learner.shen.standardize",
  service: "projection",
  run: async ({ expression, normals }: Omit<PredictionFeatures, "study">, { load, save }) =>
    save(standardizeGlobally(selectTumors(await load(expression), normals))),
});

const selectPoe = defineTask({
  kind: "learner.shen.select-poe",
  service: "projection",
  run: async (input: { fit: Ref<PoeFit>; normals?: string[] }, { load, save }) =>
    save(selectTumors((await load(input.fit)).poe, input.normals)),
});

export const transformTasks = [findCommonGenesTask, selectGenes, standardize, selectPoe];

/** `values` is those of `genes` that the study has × its tumours. `poe` is absent on the other scale. */
export async function transformStudy(
  run: TaskRunner,
  { study, normals, ...features }: PredictionFeatures,
  genes: Ref<string[]>,
  { scale, seed, chainSettings }: TransformSettings,
): Promise<{ values: Ref<Matrix>; poe?: McmcResult<PoeFit> }> {
  const expression = await run(selectGenes, { expression: features.expression, genes });
  if (scale === "standardized") return { values: await run(standardize, { expression, normals }) };
  const stream = deriveSubstream(seed, "poe", study);
  const poe = await fitPoe(withStage(run, "poe"), { expression, normals }, chainSettings, stream);
  return { values: await run(selectPoe, { fit: poe.fit, normals }), poe };
}

/** The same, on the genes that every study of `pool` has. */
export async function transformPoolStudy(
  { run, seed, pool }: Pick<FitContext, "run" | "seed" | "pool">,
  features: PredictionFeatures,
  scale: PoolingScale,
  { chains, maxSweeps }: PoeSettings,
) {
  const genes = await run(
    findCommonGenesTask,
    pool.map(({ expression }) => expression),
  );
  const settings = { scale, seed, chainSettings: { chains, maxSweeps } };
  return { ...(await transformStudy(run, features, genes, settings)), genes, settings };
}
