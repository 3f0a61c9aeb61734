import { runWorkerService } from "@metafactor/worker";
import { echoTask } from "./tasks";

export default await runWorkerService({
  service: "factor",
  version: "1",
  tasks: [echoTask],
  entry: import.meta.url,
});
