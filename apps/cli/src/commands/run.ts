import { formatStudyVersion } from "@metafactor/messages";
import type { Command } from "commander";
import { run, runOptionsSchema } from "../steps/run";
import { formatSummaryLines } from "../terminal/summary-lines";
import { defineCommand } from "./command";

export function configureCommand(command: Command): void {
  command.argument("<analysis>", "An analysis file, in YAML");
  defineCommand(command, {
    settings: runOptionsSchema.pick({ seed: true }),
    example: "run analysis.yaml --out results",
    out: "results",
    uses: ["threads", "workspace", "server"],
    async action({ operands: [path], settings, out, workspace, server, execution }) {
      const options = { ...settings, out, workspace, server };
      const result = await run(path, options, execution);
      const lines = [
        "Studies",
        ...result.studies.map((study) => `  ${formatStudyVersion(study)}`),
        ...formatSummaryLines(result.results),
        `Report: ${result.report}`,
      ];
      return { lines, warnings: result.warnings, json: result };
    },
  });
}
