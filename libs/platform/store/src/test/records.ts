import { createHash, randomUUID } from "node:crypto";
import { createQueryClient } from "@metafactor/api";
import { computeWaldRatio } from "@metafactor/inference";

export const emptyProgress = { stages: [], computed: 0, reused: 0 };

export function createStudyRecord(name, overrides = {}) {
  return {
    name,
    content: 1,
    definition: { of: name },
    files: [name],
    samples: ["a", "b"],
    featureCount: 3,
    patientCount: 100,
    eventCount: 40,
    columns: ["age"],
    ...overrides,
  };
}

/** `genes` maps symbols to weights. */
export function createFactorRecord(name, genes, overrides = {}) {
  const symbols = Object.keys(genes);
  const loadings = { features: symbols, symbols, weights: Object.values(genes) };
  return { kind: "factor", name, studies: [], loadings, scores: [], validations: [], ...overrides };
}

export function createValidationRecord(study, logHazardRatio, overrides = {}) {
  const { standardError = 0.1 } = overrides;
  const pValue = computeWaldRatio(logHazardRatio, standardError)?.pValue ?? NaN;
  const counts = { sampleCount: 100, eventCount: 40, coverage: 1, concordance: 0.6 };
  return { study, ...counts, logHazardRatio, standardError, pValue, ...overrides };
}

export function createPredictionRecords(study, overrides = {}) {
  const columns = { samples: ["s1", "s2"], years: [1.5, 4], events: [1, 0], risk: [0.25, -1] };
  return { method: "cox", resampling: "held-out", study, ...columns, ...overrides };
}

export function createMetricRecord(study, overrides = {}) {
  const key = { method: "cox", resampling: "held-out", study, metric: "concordance" };
  return { ...key, value: 0.6, patients: 100, events: 40, ...overrides };
}

/** Returns helpers that start runs, finish them with the specified records, and query `store`. */
export function createTestClient(store) {
  async function start(name, id = randomUUID()) {
    const run = { id, name, workflow: "w", inputJson: '{"given":1}', version: "1" };
    await store.startRun(run, { owner: "a", seconds: 60 });
    return id;
  }
  async function finish(
    name,
    studies,
    signatures,
    { result = {}, id = undefined, ...tables } = {},
  ) {
    const content = { studies, signatures, ...tables };
    const blob = createHash("sha256").update(JSON.stringify(content)).digest("hex");
    const runId = await start(name, id);
    await store.finishRun(runId, {
      resultJson: JSON.stringify(result),
      progress: emptyProgress,
      records: { blob, content },
    });
    return runId;
  }
  return { start, finish, ...createQueryClient((name, request) => store.query(name, request)) };
}
