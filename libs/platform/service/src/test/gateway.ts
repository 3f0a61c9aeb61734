import { runGatewayService } from "@metafactor/service";
import { testTasks, testWorkflows } from "./workflows";

await runGatewayService({
  version: process.env.TEST_RELEASE ?? "1",
  workflows: testWorkflows,
  tasks: testTasks,
  explorer: new URL(".", import.meta.url),
  readAnalysis: async (text) => JSON.parse(text),
});
