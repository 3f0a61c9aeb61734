import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { createAnalysisJsonSchema } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import { serializeSimulatedInputs, writeMatrix } from "@metafactor/formats";
import { simulateStudies, type Simulation } from "@metafactor/simulate";
import type { Command } from "commander";
import { stringify } from "yaml";
import { z } from "zod";
import type { OutputFile } from "../files/write-files";
import { seedOptionShape } from "../steps/options";
import { defineCommand } from "./command";

const ANALYSIS_PATH = "analysis.yaml";
const SCHEMA_PATH = "analysis.schema.json";
const HEADING = "# Simulated studies. Their known answers are in truth/.";

const settings = z.strictObject({
  size: z
    .enum(["small", "paper"])
    .default("small")
    .describe("The data size: small, or as in the two papers"),
  ...seedOptionShape,
});

export function configureCommand(command: Command): void {
  defineCommand(command, {
    settings,
    example: "simulate --size small --out demo",
    out: "simulated",
    async action({ settings, out, write }) {
      const files = createOutputFiles(simulateStudies(settings));
      await checkOverwrite(out, files);
      const written = await write(files);
      const analysis = join(out, ANALYSIS_PATH);
      const lines = [
        `Wrote ${written.length} files into ${out}`,
        `Next: metafactor run ${analysis}`,
      ];
      return { lines, warnings: [], json: { analysis, files: written } };
    },
  });
}

/** Throws if `files` would overwrite anything in `directory` other than an earlier simulation. */
async function checkOverwrite(directory: string, files: OutputFile[]): Promise<void> {
  const analysis = await readFile(join(directory, ANALYSIS_PATH), "utf8").catch(() => "");
  const file = files.map(({ path }) => join(directory, path)).find((path) => existsSync(path));
  if (file === undefined || analysis.includes(HEADING)) return;
  const message = "The simulation would replace this file, which is not from a simulation.";
  throw createInputError({ file, message, remedy: "Give another --out." });
}

function createOutputFiles(simulation: Simulation): OutputFile[] {
  const { analysis, truth } = simulation;
  const { effects, loadings, scores, ...metadata } = truth;
  const formatJson = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;
  const yaml = stringify(analysis, { aliasDuplicateObjects: false });
  return [
    {
      path: ANALYSIS_PATH,
      text: `# yaml-language-server: $schema=${SCHEMA_PATH}\n${HEADING}\n${yaml}`,
    },
    { path: SCHEMA_PATH, text: formatJson(createAnalysisJsonSchema()) },
    ...serializeSimulatedInputs(simulation),
    { path: "truth/effects.tsv", text: writeMatrix(effects, "feature") },
    { path: "truth/loadings.tsv", text: writeMatrix(loadings, "feature") },
    ...scores.map(({ study, scores }) => ({
      path: `truth/scores-${study}.tsv`,
      text: writeMatrix(scores, "sample"),
    })),
    { path: "truth/truth.json", text: formatJson(metadata) },
  ];
}
