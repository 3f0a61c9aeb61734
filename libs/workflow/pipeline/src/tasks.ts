import { factorTasks } from "@metafactor/factor";
import { poeTasks } from "@metafactor/poe";
import { regressionTasks } from "@metafactor/regression";
import type { AnyTask } from "@metafactor/task";
import { ingestServiceTasks } from "./services/ingest";
import { projectionServiceTasks } from "./services/projection";
import { survivalServiceTasks } from "./services/survival";

/** The tasks of all six services, for the gateway and for embedded mode. */
export const pipelineTasks: AnyTask[] = [
  ...ingestServiceTasks,
  ...poeTasks,
  ...regressionTasks,
  ...factorTasks,
  ...projectionServiceTasks,
  ...survivalServiceTasks,
];
