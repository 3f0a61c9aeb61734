import { createLinearModel, poolStudies, type RiskModel } from "@metafactor/classifier";
import { createInputError } from "@metafactor/errors";
import type { FitContext, Learner, TrainingSet } from "@metafactor/learning";
import { createMatrixFromRows, type Matrix } from "@metafactor/matrix";
import { getCrossFittedScores, type RidgeFit, selectPanel } from "@metafactor/ridge";
import { defineTask, type Ref } from "@metafactor/task";
import { z } from "zod";
import { findCandidateGenes, findCandidatesTask } from "./candidate-genes";
import { linearRiskPredictor, loadStandardizedCohorts, saveLinearModel } from "./linear-risk";
import { fitRecommendedTask } from "./recommended";

/** The sizes at which C is reported, besides `panelSize`. */
const REPORTED_SIZES = [1, 2, 3, 5, 10, 20, 30, 50];

const paramsSchema = z.object({
  panelSize: z.int().min(1).max(200).default(20).describe("The most genes in the method panel."),
  panelGenes: z
    .string()
    .optional()
    .describe("The name of one of `geneLists`: the genes that the panel's assay can measure."),
});

/** `assayGenes` has the weights of the gene list `panelGenes`, of which only the genes are read. */
export type PanelParams = z.output<typeof paramsSchema> & { assayGenes?: Ref<Matrix> };

interface SelectionInput {
  training: TrainingSet[];
  dense: Ref<Pick<RidgeFit, "folds" | "scores">>;
  candidates: Ref<string[]>;
  panelSize: number;
}

/** `path` has one score for each reported size, which is also the score's name. */
const selectGenesTask = defineTask({
  kind: "learner.panel.select",
  service: "survival",
  async run({ training, panelSize, ...input }: SelectionInput, { load, save }) {
    const candidates = new Set(await load(input.candidates));
    const pool = poolStudies(await loadStandardizedCohorts(training, load, candidates));
    if (pool.genes.length === 0) {
      throw createInputError({
        message: `No gene of \`panelGenes\` is in the training studies ${training.map(({ features }) => features.study).join(", ")}.`,
        remedy: "Give a list with genes that several studies measured.",
      });
    }
    const dense = await load(input.dense);
    const sizes = [...new Set([...REPORTED_SIZES, panelSize])].sort((a, b) => a - b);
    const { getWeights, scores } = selectPanel(pool, dense, panelSize, sizes.at(-1));
    const crossFittedRisk = getCrossFittedScores(pool, { folds: dense.folds, scores });
    const maxSize = Math.max(2, candidates.size);
    const reported = [...new Set(sizes.map((size) => Math.min(size, maxSize)))];
    const path = createMatrixFromRows(reported.map(String), pool.genes, reported.map(getWeights));
    const fit = { weights: getWeights(panelSize), crossFittedRisk };
    return {
      trained: await saveLinearModel("panel", pool, fit, save),
      path: await save(createLinearModel(pool, path)),
    };
  },
});

export async function selectPanelGenes(
  context: FitContext,
  training: TrainingSet[],
  { panelSize, assayGenes }: PanelParams,
) {
  const [{ dense }, candidates] = await Promise.all([
    context.run(fitRecommendedTask, training),
    findCandidateGenes(context, assayGenes),
  ]);
  return context.run(selectGenesTask, { training, dense, candidates, panelSize });
}

export const panelLearner: Learner<PanelParams, RiskModel> = {
  ...linearRiskPredictor,
  name: "panel",
  description: "The few genes that best reproduce the recommended score, by forward selection",
  paramsSchema,
  tasks: [fitRecommendedTask, findCandidatesTask, selectGenesTask, ...linearRiskPredictor.tasks],
  fit: async (...parameters) => (await selectPanelGenes(...parameters)).trained,
};
