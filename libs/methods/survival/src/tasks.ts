import type { RandomStream } from "@metafactor/mcmc";
import { defineTask, type Ref } from "@metafactor/task";
import type { SurvivalSettings } from "./settings";
import type { SurvivalData, SurvivalFit } from "./types";

export const survivalSearchTask = defineTask<
  { data: Ref<SurvivalData>; settings: SurvivalSettings; stream: RandomStream },
  { fit: Ref<SurvivalFit> }
>({
  kind: "survival.search",
  service: "survival",
  async run({ data, settings, stream }, { load, save }) {
    const { searchSurvivalModels } = await import("./search-survival");
    return { fit: await save(searchSurvivalModels(await load(data), settings, stream)) };
  },
});

export const survivalTasks = [survivalSearchTask];
