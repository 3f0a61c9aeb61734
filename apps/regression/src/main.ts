import { regressionTasks } from "@metafactor/regression";
import { releaseVersion } from "@metafactor/release";
import { runWorkerService } from "@metafactor/worker";

export default await runWorkerService({
  service: "regression",
  tasks: regressionTasks,
  version: releaseVersion,
  entry: import.meta.url,
});
