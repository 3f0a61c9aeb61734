import { writeMatrix } from "@metafactor/formats";
import type { PoeFit } from "@metafactor/poe";
import { defineTask, type Ref, type TaskRunner } from "@metafactor/task";
import type { MetaSignature, ResultFile } from "../../types";
import { createSafeFileNames } from "../paths";
import { encodeText } from "./tables";

export const poeFileTask = defineTask({
  kind: "pipeline.poe-table",
  service: "ingest",
  run: async (fit: Ref<PoeFit>, { load, save }) =>
    save(encodeText(writeMatrix((await load(fit)).poe, "feature"))),
});

export function writePoeFiles(
  run: TaskRunner,
  { studies, shen }: MetaSignature,
): Promise<ResultFile[]> {
  const names = createSafeFileNames(studies.map(({ name }) => name));
  return Promise.all(
    (shen?.poe ?? []).map(async ({ fit }, index) => ({
      path: `poe/${names[index]}.tsv`,
      content: await run(poeFileTask, fit),
    })),
  );
}
