import type { Analysis, ParsedAnalysis } from "@metafactor/analysis";
import { checkStudies, computeStudyVersion } from "@metafactor/pipeline";
import type { TaskContext } from "@metafactor/task";
import type { Command } from "commander";
import { z } from "zod";
import { openAnalysis, uploadAnalysis, usesStoredStudies } from "../files/analysis-file";
import { withRunner } from "../steps/execution";
import { type CommandContext, defineCommand } from "./command";

export function configureCommand(command: Command): void {
  command.argument("<analysis>", "An analysis file, in YAML");
  defineCommand(command, {
    settings: z.strictObject({}),
    example: "check analysis.yaml",
    uses: ["threads", "workspace", "server"],
    async action(invocation) {
      const { operands, execution } = invocation;
      const parsed = await openAnalysis(operands[0], execution.signal);
      const { studies, versions, shared, pool, collections, geneLists } = await withRunner(
        execution,
        async (runner) => {
          const analysis = await uploadInputs(invocation, parsed, runner);
          const versions = new Map(
            analysis.studies.map((study) => [study.name, computeStudyVersion(study)]),
          );
          return { ...(await checkStudies(runner.run, analysis)), versions };
        },
      );
      const lines = studies.flatMap(({ name, summary }) => {
        const sharedGenes = shared.filter(({ study }) => study === name);
        const classes = pool?.studies.filter((study) => study.name === name) ?? [];
        const details = [
          ...summary.description,
          ...sharedGenes.map(({ rows }) => `${rows} genes shared with the factors' study`),
          ...classes.map(
            ({ tumours, poor, good }) =>
              `${poor} poor and ${good} good outcomes; ${tumours - poor - good} are neither`,
          ),
          `version ${versions.get(name)}`,
        ];
        return [
          name,
          ...details.flatMap((detail) => detail.split("\n")).map((line) => `  ${line}`),
        ];
      });
      if (pool)
        lines.push(
          `The pooled studies have ${pool.commonGenes} of their ${pool.allGenes} genes in common.`,
        );
      for (const { name, count, matched } of collections) {
        lines.push(`${name} has ${count} gene sets, with ${matched} of the studies' genes.`);
      }
      lines.push(...geneLists.map(({ description }) => `The gene list ${description}`));
      const { signatures, factors, metaSignature } = parsed.content;
      const conclusion =
        signatures || factors || metaSignature
          ? "The analysis can be run."
          : "A run would store these studies, and fit nothing. For that, add `signatures`, `factors` or `metaSignature`.";
      return {
        lines: [...lines, conclusion],
        warnings: [
          ...studies.flatMap(({ name, summary }) =>
            summary.warnings.map((warning) => `${name}: ${warning}`),
          ),
          ...geneLists.flatMap(({ warnings }) => warnings),
        ],
        json: {
          studies: studies.map(({ name, summary }) => ({
            name,
            version: versions.get(name),
            ...summary,
          })),
          shared,
        },
      };
    },
  });
}

/**
 * Uploads every input file to `runner`. Opens the workspace only if the analysis uses stored
 * studies.
 */
async function uploadInputs(
  invocation: CommandContext<unknown>,
  parsed: ParsedAnalysis,
  runner: TaskContext,
): Promise<Analysis> {
  if (!usesStoredStudies(parsed)) return (await uploadAnalysis(parsed, runner)).analysis;
  const { requireWorkspace, createStudyFinder, withWorkspace } =
    await import("../steps/connection");
  requireWorkspace(invocation);
  return withWorkspace(invocation, async (workspace) => {
    const { analysis } = await uploadAnalysis(parsed, runner, createStudyFinder(workspace));
    for (const { name, expression, features, samples, cdf } of analysis.studies) {
      if (parsed.content.studies.get(name)!.stored === undefined) continue;
      for (const { ref } of [...expression, ...features, ...samples, ...cdf]) {
        await runner.save(await workspace.load(ref));
      }
    }
    return analysis;
  });
}
