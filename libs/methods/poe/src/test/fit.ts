import { createInlineRunner } from "@metafactor/task";
import { fitPoe } from "../fit";
import { poeSettings } from "../settings";

export async function fitTestPoe(expression, { normals = [], seed = 1, ...settings } = {}) {
  const { run, load, save } = createInlineRunner();
  const data = { expression: await save(expression), normals };
  const fitted = await fitPoe(run, data, poeSettings.parse(settings), String(seed));
  return { ...(await load(fitted.fit)), convergence: fitted.convergence };
}
