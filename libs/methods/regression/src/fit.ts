import { type Matrix, stackRows } from "@metafactor/matrix";
import { defineSampler, type McmcResult, type RandomStream } from "@metafactor/mcmc";
import { type AnyTask, defineTask, type Ref, type TaskRunner } from "@metafactor/task";
import type { RegressionFit } from "./sampler";
import type { RegressionSettings } from "./settings";
import { signatureWeightsTask } from "./signature-task";

export interface RegressionData {
  /** Features × samples, without missing values. */
  expression: Ref<Matrix>;
  /** Terms × samples. */
  design: Ref<Matrix>;
  /** Artefact controls × samples. They follow the design's terms in the fit. */
  controls?: Ref<Matrix>;
}

const prepareTask = defineTask({
  kind: "regression.prepare",
  service: "regression",
  async run(
    input: RegressionData & Pick<RegressionSettings, "slab" | "noisePrior">,
    { load, save },
  ) {
    const { createRegressionProblem } = await import("./sampler");
    const controls = input.controls ? [await load(input.controls)] : [];
    const design = stackRows(await load(input.design), ...controls);
    const prior = { slab: input.slab, noise: input.noisePrior };
    return save(createRegressionProblem(await load(input.expression), design, prior));
  },
});

const chains = defineSampler({
  kind: "regression",
  service: "regression",
  importSampler: async () => (await import("./sampler")).createRegressionSampler,
  summarize: async (problem, means) =>
    (await import("./sampler")).summarizeRegression(problem, means),
  warmup: 100,
  sweeps: 250,
});

export const regressionTasks: AnyTask[] = [prepareTask, ...chains.tasks, signatureWeightsTask];

export async function fitRegression(
  run: TaskRunner,
  data: RegressionData,
  settings: RegressionSettings,
  stream: RandomStream,
): Promise<McmcResult<RegressionFit>> {
  const { slab, noisePrior } = settings;
  const problem = await run(prepareTask, { ...data, slab, ...(noisePrior && { noisePrior }) });
  return chains.run(run, problem, settings, stream);
}
