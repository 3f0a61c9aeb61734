import { poeTasks } from "@metafactor/poe";
import { releaseVersion } from "@metafactor/release";
import { runWorkerService } from "@metafactor/worker";

export default await runWorkerService({
  service: "poe",
  tasks: poeTasks,
  version: releaseVersion,
  entry: import.meta.url,
});
