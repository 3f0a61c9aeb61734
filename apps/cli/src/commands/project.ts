import { writeMatrix, writeTable } from "@metafactor/formats";
import { transpose } from "@metafactor/matrix";
import { type FilesToScore, scoreFiles } from "@metafactor/pipeline";
import type { Command } from "commander";
import { projectSettingsSchema, projectWithScorer } from "../steps/project";
import { defineCommand, createStepOutput } from "./command";

export function configureCommand(command: Command): void {
  command
    .argument("<model>", "A model.mfm that `run` wrote")
    .argument(
      "<expression>",
      "A table of features by samples: a cohort, or any number with --reference",
    )
    .option(
      "--features <file>",
      "Maps feature ids to `symbol`, if they differ from the model's ids",
    )
    .option("--samples <file>", "The samples' clinical covariates, for a model that uses any")
    .option(
      "--recalibrate <file>",
      "Recalibrates the probabilities to these outcomes of the samples; requires --event",
    );
  defineCommand(command, {
    settings: projectSettingsSchema,
    example: "project results/factors/model.mfm data/new.tsv --out scored",
    out: "results",
    uses: ["server"],
    async action({ operands: [model, expression], settings, write, server, execution }) {
      const { features, samples, recalibrate } =
        command.opts<Partial<Record<"features" | "samples" | "recalibrate", string>>>();
      const score = async (request: FilesToScore) => {
        if (server === undefined) return scoreFiles(request);
        const { connectToServer } = await import("../steps/connection");
        const { score, close } = await connectToServer(server, execution);
        return score(request).finally(close);
      };
      const result = await projectWithScorer(score, model, expression, {
        ...settings,
        features,
        samples,
        recalibrate,
      });
      const { scores, coverage, risk, probabilities, percentile, riskGroup } = result;
      const riskColumns = {
        sample: scores.columnIds,
        risk,
        ...probabilities,
        ...(percentile && { percentile, risk_group: riskGroup! }),
      };
      const riskRows = scores.columnIds.map((_, sample) =>
        Object.values(riskColumns).map((values) => values[sample]),
      );
      const coverageRows = coverage.map(({ name, kind, coverage }) => [name, kind, coverage]);
      const tables = [
        { path: "risk.tsv", text: writeTable(Object.keys(riskColumns), riskRows) },
        { path: "scores.tsv", text: writeMatrix(transpose(scores), "sample") },
        { path: "coverage.tsv", text: writeTable(["factor", "kind", "coverage"], coverageRows) },
      ];
      const bytes = result.modelWithReference;
      const models = [
        { path: "model-with-reference.mfm", text: bytes },
        { path: "model-recalibrated.mfm", text: result.recalibratedModel },
      ].flatMap(({ path, text }) => (text ? { path, text } : []));
      const files = await write(
        [...tables, ...models],
        [model, expression, features, samples, recalibrate, bytes && settings.reference].filter(
          (path) => path !== undefined,
        ),
      );
      return createStepOutput(result, files, [], { samples: riskRows.length, coverage });
    },
  });
}
