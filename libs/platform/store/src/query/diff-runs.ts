import type { QueryResponse, Signature } from "@metafactor/api";
import type { Database } from "../sql";
import { selectProvenance } from "./get-provenance";
import type { QueryHandler } from "./query";
import { buildRunCondition, resolveRunPair } from "./resolve";
import { selectRun } from "./select-run";
import { selectRunSignatures } from "./select-signatures";
import { createSimilarityScorer } from "./similarity";
import { selectVectors, type StoredVector } from "./vector-index";

type DiffResponse = QueryResponse<"diffRuns">;
type SignatureWithVector = { signature: Signature; vector: StoredVector };

/** Two factors with a lower similarity are not paired. */
const MIN_SIMILARITY = 0.5;

export const diffRuns: QueryHandler<"diffRuns"> = async (database, request) => {
  const [firstId, secondId] = await resolveRunPair(database, request.first, request.second);
  const first = await loadRunSummary(database, firstId);
  const second = await loadRunSummary(database, secondId);
  // A study that only one run has is reported once, without a difference for each of its settings.
  const unsharedStudies = [...first.studies, ...second.studies].filter(
    (study) => first.studies.includes(study) !== second.studies.includes(study),
  );
  const isImplied = (section: string, name: string) =>
    section === "setting" && unsharedStudies.some((study) => name.startsWith(`studies.${study}.`));
  const differences = Object.keys(first.sections).flatMap((section) => {
    const [firstValues, secondValues] = [first, second].map(({ sections }) =>
      groupByName(sections[section]),
    );
    return [...new Set([...firstValues.keys(), ...secondValues.keys()])]
      .filter(
        (name) =>
          firstValues.get(name) !== secondValues.get(name) &&
          !(isImplied(section, name) && firstValues.has(name) !== secondValues.has(name)),
      )
      .map((name) => ({
        section,
        name,
        ...(firstValues.has(name) && { first: firstValues.get(name) }),
        ...(secondValues.has(name) && { second: secondValues.get(name) }),
      }));
  });
  const signatures = pairSignatures(first.lists, second.lists);
  return { first: first.status, second: second.status, differences, signatures };
};

async function loadRunSummary(database: Database, id: string) {
  const run = await selectRun(database, id);
  const { status, seed, inputs, studies, settings, tasks } = await selectProvenance(database, run);
  const sections: Record<string, string[][]> = {
    release: [["metafactor", status.version]],
    seed: seed === undefined ? [] : [["seed", String(seed)]],
    input: inputs.map(({ file, sha256 }) => [file, sha256]),
    study: studies.map(({ name, version }) => [name, version]),
    setting: settings.map(({ path, valueJson }) => [path, valueJson]),
    task: tasks.map(({ kind, version }) => [kind, `version ${version}`]),
    file: (run.result.files ?? []).map(({ path, content }) => [path, content.blob.slice(0, 12)]),
  };
  const vectors = await selectVectors(database, buildRunCondition(id));
  const lists = (await selectRunSignatures(database, id)).flatMap(({ id, signature }) => {
    const vector = vectors.find((vector) => vector.id === id);
    return vector ? { signature, vector } : [];
  });
  return { status, sections, lists, studies: studies.map(({ name }) => name) };
}

/** Joins the values of duplicate names, since stored studies may have files with the same name. */
function groupByName(entries: string[][]): Map<string, string> {
  const values = new Map<string, string>();
  for (const [name, value] of entries) {
    values.set(name, values.has(name) ? `${values.get(name)}, ${value}` : value);
  }
  return values;
}

/**
 * Factors are paired by similarity, since their names are only ordinals. Other kinds are paired by
 * name first.
 */
function pairSignatures(
  firstSignatures: SignatureWithVector[],
  secondSignatures: SignatureWithVector[],
): DiffResponse["signatures"] {
  const candidates = firstSignatures
    .flatMap(({ signature: first, vector }) => {
      const compare = createSimilarityScorer(vector);
      return secondSignatures
        .filter(({ signature }) => signature.kind === first.kind)
        .map(({ signature: second, vector }) => ({
          isNameMatch:
            first.id === second.id || (first.kind !== "factor" && first.name === second.name),
          pair: { first, second, ...compare(vector) },
        }));
    })
    .filter(({ isNameMatch, pair }) => isNameMatch || pair.similarity >= MIN_SIMILARITY)
    .sort((a, b) => +b.isNameMatch - +a.isNameMatch || b.pair.similarity - a.pair.similarity);

  const pairs = new Map<Signature, DiffResponse["signatures"][number]>();
  for (const { pair } of candidates) {
    if (pairs.has(pair.first) || pairs.has(pair.second)) continue;
    pairs.set(pair.first, pair).set(pair.second, pair);
  }
  const unpaired = { similarity: 0, direction: "", sharedGeneCount: 0 };
  return [
    ...firstSignatures.map(({ signature: first }) => pairs.get(first) ?? { first, ...unpaired }),
    ...secondSignatures.flatMap(({ signature: second }) =>
      pairs.has(second) ? [] : { second, ...unpaired },
    ),
  ];
}
