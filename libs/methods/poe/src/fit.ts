import type { Matrix } from "@metafactor/matrix";
import {
  defineSampler,
  type McmcResult,
  type RandomStream,
  deriveSubstream,
} from "@metafactor/mcmc";
import { type AnyTask, defineTask, type Ref, type TaskRunner } from "@metafactor/task";
import type { PoeSettings } from "./settings";
import { summarizePoe } from "./summary";
import type { PoeFit } from "./types";

export interface PoeData {
  /** Genes × samples, without missing values. */
  expression: Ref<Matrix>;
  /** Samples that are known to be in the middle class. */
  normals?: string[];
}

const prepareTask = defineTask({
  kind: "poe.prepare",
  service: "poe",
  async run(input: Required<PoeData> & { stream: RandomStream }, { load, save }) {
    const { createPoeProblem } = await import("./problem");
    return save(createPoeProblem(await load(input.expression), input.normals, input.stream));
  },
});

const chains = defineSampler({
  kind: "poe",
  service: "poe",
  importSampler: async () => (await import("./sampler")).createPoeSampler,
  summarize: summarizePoe,
  warmup: 10,
  sweeps: 200,
});

export const poeTasks: AnyTask[] = [prepareTask, ...chains.tasks];

export async function fitPoe(
  run: TaskRunner,
  { expression, normals = [] }: PoeData,
  settings: PoeSettings,
  stream: RandomStream,
): Promise<McmcResult<PoeFit>> {
  const problem = await run(prepareTask, {
    expression,
    normals,
    stream: deriveSubstream(stream, "pilot"),
  });
  return chains.run(run, problem, settings, stream);
}
