import { getByName, type PreparedStudy } from "@metafactor/study";
import type { TaskContext } from "@metafactor/task";
import type { AnalysisResults } from "../types";

export type ProbeLookup = Map<string, { feature: string; symbol: string | null }>;

/** Maps each of a study's join keys to the probe that was selected for it. */
export async function loadProbeLookup(
  { expression, genes }: Pick<PreparedStudy, "expression" | "genes">,
  load: TaskContext["load"],
): Promise<ProbeLookup> {
  const { features, symbols } = await load(genes);
  const { rowIds } = await load(expression);
  return new Map(rowIds.map((key, row) => [key, { feature: features[row], symbol: symbols[row] }]));
}

/** The probe lookups of the meta-signature's studies. */
export function loadPooledProbes({ studies, meta }: AnalysisResults, load: TaskContext["load"]) {
  return mergeProbes(
    meta!.studies.map(({ name }) => getByName(studies, name)),
    load,
  );
}

/** Each study's lookup, and in `probes` the probe of the first study that has a key's symbol. */
export async function mergeProbes(
  studies: Pick<PreparedStudy, "expression" | "genes">[],
  load: TaskContext["load"],
) {
  const byStudy = await Promise.all(studies.map((study) => loadProbeLookup(study, load)));
  const probes: ProbeLookup = new Map();
  for (const [key, probe] of byStudy.flatMap((lookup) => [...lookup])) {
    if (!probes.get(key)?.symbol) probes.set(key, probe);
  }
  return { byStudy, probes };
}
