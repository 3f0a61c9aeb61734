import { runGatewayService } from "@metafactor/service";
import { echoTask, benchmarkWorkflows } from "./tasks";

await runGatewayService({
  version: "1",
  workflows: benchmarkWorkflows,
  tasks: [echoTask],
  explorer: new URL(".", import.meta.url),
  readAnalysis: (text) => Promise.resolve(JSON.parse(text)),
});
