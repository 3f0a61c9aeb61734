import { prepareFeaturesTask } from "@metafactor/factor";
import { ingestTasks } from "@metafactor/study";
import type { AnyTask } from "@metafactor/task";
import { duplicateScreenTask } from "@metafactor/validation";
import { poeFileTask } from "../outputs/tables/poe-file";
import { hashFileTask } from "../outputs/provenance";
import { tableFilesTask } from "../outputs/tables/table-files";

export const ingestServiceTasks: AnyTask[] = [
  ...ingestTasks,
  prepareFeaturesTask,
  duplicateScreenTask,
  tableFilesTask,
  poeFileTask,
  hashFileTask,
];
