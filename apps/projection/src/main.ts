import { projectionServiceTasks, scoreRequest } from "@metafactor/projection-tasks";
import { releaseVersion } from "@metafactor/release";
import { runWorkerService } from "@metafactor/worker";

export default await runWorkerService({
  service: "projection",
  tasks: projectionServiceTasks,
  version: releaseVersion,
  entry: import.meta.url,
  score: scoreRequest,
});
