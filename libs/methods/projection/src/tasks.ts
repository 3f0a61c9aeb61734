import type { FactorFit } from "@metafactor/factor";
import type { Matrix } from "@metafactor/matrix";
import { type AnyTask, defineTask, type Ref } from "@metafactor/task";
import { buildProjectionModel } from "./build-model";
import { projectSamples } from "./project";
import type { ProjectionModel } from "./types";

const taskDefaults = { service: "projection" } as const;

export const projectionModelTask = defineTask({
  ...taskDefaults,
  kind: "projection.model",
  async run(
    input: {
      fit: Ref<FactorFit>;
      expression: Ref<Matrix>;
      weights: Ref<Matrix>[];
      lists?: Ref<Matrix>[];
      anchors: string[];
    },
    { load, save },
  ) {
    return save(
      buildProjectionModel({
        fit: await load(input.fit),
        expression: await load(input.expression),
        weights: await Promise.all(input.weights.map(load)),
        lists: await Promise.all(input.lists?.map(load) ?? []),
        anchors: input.anchors,
      }),
    );
  },
});

export const projectTask = defineTask({
  ...taskDefaults,
  kind: "projection.project",
  async run(
    input: { model: Ref<ProjectionModel>; expression: Ref<Matrix>; forDisplay: boolean },
    { load, save },
  ) {
    return save(projectSamples(await load(input.model), await load(input.expression), input));
  },
});

export const projectionTasks: AnyTask[] = [projectionModelTask, projectTask];
