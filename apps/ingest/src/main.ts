import { ingestServiceTasks } from "@metafactor/ingest-tasks";
import { releaseVersion } from "@metafactor/release";
import { runWorkerService } from "@metafactor/worker";

export default await runWorkerService({
  service: "ingest",
  tasks: ingestServiceTasks,
  version: releaseVersion,
  entry: import.meta.url,
});
