import type { MessageFields, v1 } from "@metafactor/contracts";
import { createInputError } from "@metafactor/errors";
import { deserializeError } from "./failure";
import type { GrpcChannel } from "./grpc-channel";
import { splitChunk, projectionService } from "./grpc-service";
import { parseJson } from "./parse-json";

interface File {
  name: string;
  bytes: Uint8Array;
}

export type ScoringRequest = FilesRequest | SampleRequest;

export interface FilesRequest {
  model: File;
  expression: File;
  features?: File;
  samples?: File;
  /** Unvalidated JSON from a client. */
  options: unknown;
}

export interface SampleRequest {
  sample: { name: string; values: Float64Array };
  /** The scorer id from an earlier response, or the inputs from which to create a scorer. */
  scorer: string | { model: File; featureIds: string[]; options: unknown };
}

export interface ScoringResult {
  /** Factors and signatures × samples. */
  scores: { rowIds: string[]; columnIds: string[]; values: Float64Array };
  /** One entry for each row of `scores`. */
  coverage: { name: string; kind: string; coverage: number; withheld: boolean }[];
  risk: Float64Array;
  /** These three are absent if the model has no calibration. */
  probabilities?: Record<string, Float64Array>;
  percentile?: Float64Array;
  riskGroup?: (string | null)[];
  description: string[];
  warnings: string[];
  scorer?: string;
}

const FILE_ROLES = ["model", "expression", "features", "samples"] as const;
const MAX_REQUEST_MIB = 256;

function checkSize(bytes: number): void {
  if (bytes <= MAX_REQUEST_MIB * 1024 * 1024) return;
  throw createInputError({
    message: `The files exceed the limit of ${MAX_REQUEST_MIB} MiB for scoring on a server.`,
    remedy: "Compress the expression table, or score it without --server.",
  });
}

function createRequestMessages(request: ScoringRequest): v1.ScoreRequest.$Properties[] {
  const createFileMessages = (files: Partial<FilesRequest>) => {
    checkSize(FILE_ROLES.reduce((sum, role) => sum + (files[role]?.bytes.length ?? 0), 0));
    const pieces = FILE_ROLES.flatMap((role) => {
      const file = files[role];
      if (!file) return [];
      const contents = Array.from(splitChunk(file.bytes), (content) => ({ content }));
      return [{ name: file.name }, ...contents].map((piece) => ({ [role]: piece }));
    });
    return [{ optionsJson: JSON.stringify(files.options) }, ...pieces];
  };
  if (!("sample" in request)) return createFileMessages(request);
  const { scorer } = request;
  // The encoder only indexes `values`, and copying them to an array would take as long as scoring.
  const sample = request.sample as unknown as v1.Sample.$Properties;
  if (typeof scorer === "string") return [{ sample, scorer }];
  return [...createFileMessages(scorer), { sample, featureIds: scorer.featureIds }];
}

export async function requestScores(
  { callClientStream }: GrpcChannel,
  request: ScoringRequest,
): Promise<ScoringResult> {
  const { scored, failure } = await callClientStream(
    projectionService.score,
    createRequestMessages(request),
  );
  if (failure) throw deserializeError(failure);

  const { samples, risk, description, warnings, scorer, ...rest } = scored as v1.ScoredSamples;
  const rows = rest.scores as MessageFields<v1.SampleScores.$Properties>[];
  const values = Float64Array.from(rows.flatMap(({ values }) => values));
  return {
    scores: { rowIds: rows.map(({ name }) => name), columnIds: samples, values },
    coverage: rows.map(({ name, kind, coverage, withheld }) => ({
      name,
      kind,
      coverage,
      withheld,
    })),
    risk: Float64Array.from(risk),
    ...(rest.percentile.length > 0 && {
      probabilities: Object.fromEntries(
        rest.probabilities.map(({ name, values }) => [name, Float64Array.from(values)]),
      ),
      percentile: Float64Array.from(rest.percentile),
      riskGroup: rest.riskGroup.map((group) => group || null),
    }),
    description,
    warnings,
    ...(scorer && { scorer }),
  };
}

/** Concatenates the chunks of each file. For any other field, the last value set wins. */
async function joinMessages(messages: AsyncIterable<v1.ScoreRequest>) {
  const files = new Map<string, { name: string; pieces: Uint8Array[] }>();
  let bytes = 0;
  const lastValues: Partial<Pick<v1.ScoreRequest, "sample" | "featureIds" | "scorer">> = {};
  let optionsJson = "{}";
  for await (const message of messages) {
    if (message.optionsJson) optionsJson = message.optionsJson;
    if (message.sample) lastValues.sample = message.sample;
    if (message.featureIds?.length) lastValues.featureIds = message.featureIds;
    if (message.scorer) lastValues.scorer = message.scorer;
    for (const role of FILE_ROLES) {
      if (!message[role]) continue;
      const { name, content } = message[role];
      const file = files.getOrInsert(role, { name: name || role, pieces: [] });
      if (!content?.length) continue;
      checkSize((bytes += content.length));
      file.pieces.push(content);
    }
  }
  const [model, expression, features, samples] = FILE_ROLES.map((role) => {
    const file = files.get(role);
    return file && { name: file.name, bytes: Buffer.concat(file.pieces) };
  });
  return {
    ...lastValues,
    model,
    expression,
    features,
    samples,
    options: parseJson(optionsJson, "options_json"),
  };
}

export async function readScoringRequest(
  messages: AsyncIterable<v1.ScoreRequest>,
): Promise<ScoringRequest> {
  const { model, expression, features, samples, options, sample, featureIds, scorer } =
    await joinMessages(messages);
  if (model && expression && !sample) return { model, expression, features, samples, options };
  const scorerSource = model && featureIds ? { model, featureIds, options } : !model && scorer;
  if (sample && scorerSource && !expression && !features && !samples) {
    // The `Float64Array` constructor would use an iterator, which is many times slower than `set`.
    const values = new Float64Array(sample.values?.length ?? 0);
    values.set(sample.values ?? []);
    return { sample: { name: sample.name || "sample", values }, scorer: scorerSource };
  }
  throw createInputError({
    message:
      "Scoring takes `model` and `expression`; or `model`, `feature_ids` and `sample`; or `scorer` and `sample`.",
  });
}

export function toScoredSamplesMessage(scored: ScoringResult): v1.ScoredSamples.$Properties {
  const { scores, coverage, risk, description, warnings, scorer } = scored;
  const samples = scores.columnIds;
  const rows = coverage.map((rowCoverage, row) => ({
    ...rowCoverage,
    values: [...scores.values.subarray(row * samples.length, (row + 1) * samples.length)],
  }));
  const { probabilities = {}, percentile = [], riskGroup = [] } = scored;
  return {
    samples,
    risk: [...risk],
    scores: rows,
    probabilities: Object.entries(probabilities).map(([name, values]) => ({
      name,
      values: [...values],
    })),
    percentile: [...percentile],
    riskGroup: riskGroup.map((group) => group ?? ""),
    description,
    warnings,
    scorer,
  };
}
