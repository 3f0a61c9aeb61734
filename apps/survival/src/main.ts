import { survivalServiceTasks } from "@metafactor/survival-tasks";
import { releaseVersion } from "@metafactor/release";
import { runWorkerService } from "@metafactor/worker";

export default await runWorkerService({
  service: "survival",
  tasks: survivalServiceTasks,
  version: releaseVersion,
  entry: import.meta.url,
});
