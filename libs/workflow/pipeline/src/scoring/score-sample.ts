// Single-sample scoring for the projection service, with a cache of decoded models.
import { createHash } from "node:crypto";
import { createInputError, MetafactorError, parseOptions } from "@metafactor/errors";
import type { NamedBytes } from "@metafactor/formats";
import {
  addAbsoluteRisk,
  decodeModel,
  findReference,
  getCovariateModel,
  createSingleSampleScorer,
  requireReferenceSupport,
} from "@metafactor/model";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import {
  type FilesToScore,
  projectOptionsSchema,
  type ProjectResult,
  scoreFiles,
} from "./score-files";

interface ScorerConfiguration {
  model: NamedBytes;
  featureIds: string[];
  options: unknown;
}

interface SampleToScore {
  sample: { name: string; values: Float64Array };
  /** The scorer id from an earlier result, or the full scorer configuration. */
  scorer: string | ScorerConfiguration;
}

const sampleOptions = z.strictObject({
  reference: projectOptionsSchema.shape.reference.unwrap(),
  horizon: projectOptionsSchema.shape.horizon,
});

/** The per-thread cache of scorers, keyed by the hash of their configuration. */
const scorers = new LRUCache<
  string,
  { featureIds: string[]; score: ReturnType<typeof createSingleSampleScorer> }
>({ max: 8 });

export async function scoreRequest(request: FilesToScore | SampleToScore): Promise<ProjectResult> {
  return "sample" in request ? scoreSample(request) : scoreFiles(request);
}

function scoreSample({ sample, scorer }: SampleToScore): ProjectResult & { scorer: string } {
  const id = typeof scorer === "string" ? scorer : prepareScorer(scorer);
  const cached = scorers.get(id);
  if (!cached) {
    const remedy = "Send `model`, `feature_ids` and the options again.";
    throw new MetafactorError("not-found", [{ message: "This scorer is not kept here.", remedy }]);
  }
  const { featureIds, score } = cached;
  const { name, values } = sample;
  if (values.length !== featureIds.length) {
    throw createInputError({
      message: `The sample has ${values.length} values, for ${featureIds.length} feature ids.`,
      remedy: "Give one for each, and NaN for any that is missing.",
    });
  }
  const getLocation = (feature: number) => ({ file: name, column: featureIds[feature] });
  const infinite = Math.max(values.indexOf(Infinity), values.indexOf(-Infinity));
  if (infinite >= 0)
    throw createInputError({ ...getLocation(infinite), message: "This value is infinite." });
  const matrix = { rowIds: featureIds, columnIds: [name], values };
  return { ...score({ matrix, getLocation }), scorer: id };
}

function prepareScorer({ model, featureIds, options }: ScorerConfiguration): string {
  const { reference, horizon } = parseOptions(sampleOptions, options);
  const hash = createHash("sha256").update(JSON.stringify([reference, horizon, featureIds]));
  const id = hash.update(model.bytes).digest("hex");
  if (!scorers.has(id)) {
    const saved = decodeModel(model);
    if (getCovariateModel(saved)) {
      throw createInputError({
        message: `The model of the method "${saved.method}" needs clinical covariates, which \`sample\` cannot hold.`,
        remedy: "Send the files `expression` and `samples` instead.",
      });
    }
    const decoded = requireReferenceSupport(saved);
    const score = createSingleSampleScorer(decoded, findReference(decoded, reference), {
      features: featureIds,
    });
    scorers.set(id, {
      featureIds,
      score: (sample) => addAbsoluteRisk(saved, score(sample), { reference, horizon }),
    });
  }
  return id;
}
