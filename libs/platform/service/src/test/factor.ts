import { runWorkerService } from "@metafactor/worker";
import { testTasks } from "./workflows";

export default await runWorkerService({
  service: "factor",
  version: process.env.TEST_RELEASE ?? "1",
  tasks: testTasks,
  entry: import.meta.url,
});
