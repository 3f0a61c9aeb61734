import { factorTasks } from "@metafactor/factor";
import { releaseVersion } from "@metafactor/release";
import { runWorkerService } from "@metafactor/worker";

export default await runWorkerService({
  service: "factor",
  tasks: factorTasks,
  version: releaseVersion,
  entry: import.meta.url,
});
