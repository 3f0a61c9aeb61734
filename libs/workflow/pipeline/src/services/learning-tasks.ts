import { allLearners } from "@metafactor/learners";
import { nullDistributionTasks } from "@metafactor/metrics";
import type { AnyTask } from "@metafactor/task";

/** The tasks of the registered learners and of the null distribution that run on `service`. */
export function selectLearningTasks(service: "projection" | "survival"): AnyTask[] {
  const tasks = new Set([...allLearners.flatMap(({ tasks }) => tasks), ...nullDistributionTasks]);
  return [...tasks].filter((task) => task.service === service);
}
