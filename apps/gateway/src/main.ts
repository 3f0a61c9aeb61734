import { resolveStoredAnalysis } from "@metafactor/analysis";
import { createAnalysisWorkflow, pipelineTasks, runProjectionWorkflow } from "@metafactor/pipeline";
import { releaseVersion } from "@metafactor/release";
import { runGatewayService } from "@metafactor/service";

await runGatewayService({
  workflows: {
    analysis: createAnalysisWorkflow(releaseVersion),
    projection: runProjectionWorkflow,
  },
  tasks: pipelineTasks,
  version: releaseVersion,
  explorer: new URL("../web/", import.meta.url),
  readAnalysis: resolveStoredAnalysis,
});
