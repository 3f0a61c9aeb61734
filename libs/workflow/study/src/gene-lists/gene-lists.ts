import { formatNameList, findNearestName, formatSuggestion } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import { type GeneList, type NamedBytes, readGeneList, readGeneSets } from "@metafactor/formats";
import { type Matrix, createMatrixFromRows } from "@metafactor/matrix";
import { stripEnsemblVersion } from "@metafactor/normalize";
import { defineTask, type Ref, type TaskContext } from "@metafactor/task";
import { GENE_SETS_ROLE } from "../ingest/study-files";
import type { PreparedStudy } from "../types";
import { PROLIFERATION_GENES, PROLIFERATION_NAME } from "./proliferation";

/**
 * A study with a smaller fraction of a list's genes causes a warning, since its score is not
 * comparable.
 */
const MIN_COVERAGE = 0.5;

type Study = Pick<PreparedStudy, "name" | "expression" | "genes">;

export interface ListInput {
  name: string;
  file: Ref<Uint8Array>;
  /**
   * Present for a GMT file. `set` is optional if there is only one set, or one with the list's
   * name.
   */
  gmt?: { set?: string };
  studies: Study[];
  /** Names of the studies that must have at least one gene of the list. */
  needed: string[];
}

/** `weights` is a matrix of one row, whose column ids are the studies' join keys. */
export const ingestGeneListTask = defineTask({
  kind: "ingest.gene-list",
  service: "ingest",
  async run({ name, file, gmt, studies, needed }: ListInput, { load, save }) {
    const bytes = { name: GENE_SETS_ROLE, bytes: await load(file) };
    const list = await (gmt ? readSet(bytes, name, gmt.set) : readGeneList(bytes));
    const { weights, matchCounts } = await computeWeights(name, list, studies, load);
    const unmatchedStudies = studies
      .filter((_, index) => matchCounts[index] === 0)
      .map(({ name }) => name);
    const failingStudies =
      unmatchedStudies.length === studies.length
        ? unmatchedStudies
        : unmatchedStudies.filter((study) => needed.includes(study));
    if (failingStudies.length > 0) {
      throw createInputError({
        file: GENE_SETS_ROLE,
        message: `None of these genes (${formatNameList(list.genes, 3)}) is in ${formatNameList(failingStudies)}.`,
        remedy:
          "List symbols, one a line, and give each study a `features` table with a `symbol` column.",
      });
    }
    const counts = studies.map(({ name }, index) => `${matchCounts[index]} in ${name}`);
    const lowCoverage = counts.filter(
      (_, index) => matchCounts[index] < MIN_COVERAGE * list.genes.length,
    );
    const subject = `The gene list ${formatNameList([name])}`;
    return {
      weights: await save(weights),
      description: `${formatNameList([name])} has ${list.genes.length} genes: ${counts.join(", ")}.`,
      warnings: [
        lowCoverage.length > 0 &&
          `${subject} has ${list.genes.length} genes, but only ${lowCoverage.join(", ")}.`,
        list.unused.length > 0 &&
          `${subject} gives its genes equal weights. If ${formatNameList(list.unused)} holds weights, call that column "weight".`,
      ].filter((warning) => warning !== false),
    };
  },
});

/**
 * Returns the weights of the proliferation score or of one gene. If no study has any such gene,
 * returns the symbol that is most similar to `name`.
 */
export const findComparatorGeneTask = defineTask({
  kind: "ingest.baseline-gene",
  service: "ingest",
  async run(
    { name, studies }: { name: string; studies: Study[] },
    { load, save },
  ): Promise<{ weights?: Ref<Matrix>; guess?: string }> {
    const genes = name === PROLIFERATION_NAME ? PROLIFERATION_GENES : [name];
    const list = { genes, weights: genes.map(() => 1) };
    const { weights } = await computeWeights(name, list, studies, load);
    if (weights.columnIds.length > 0) return { weights: await save(weights) };
    const { symbols } = await load(studies[0].genes);
    return {
      guess: findNearestName(
        name,
        [...symbols, PROLIFERATION_NAME]
          .filter((symbol) => symbol !== null)
          .filter((symbol) => symbol !== name),
      ),
    };
  },
});

async function readSet(file: NamedBytes, list: string, name?: string): Promise<GeneList> {
  const sets = await readGeneSets(file);
  const isOnlySet = name === undefined && sets.length === 1;
  const set = isOnlySet ? sets[0] : sets.find((set) => set.name === (name ?? list));
  if (set) return { genes: set.genes, weights: set.genes.map(() => 1), unused: [] };
  const hint = formatSuggestion(
    name ?? list,
    sets.map(({ name }) => name),
  );
  throw createInputError({
    file: file.name,
    message: `There is no set ${formatNameList([name ?? list])} among these ${sets.length}.`,
    remedy: `Name one with \`set\`. ${hint}`,
  });
}

/**
 * Matches genes by key, symbol or probe id, ignoring case. A gene's weight is divided among its
 * probes.
 */
async function computeWeights(
  name: string,
  list: Pick<GeneList, "genes" | "weights">,
  studies: Study[],
  load: TaskContext["load"],
) {
  const normalizeId = (id: string) => stripEnsemblVersion(id).toUpperCase();
  const geneIndices = new Map(list.genes.map((gene, index) => [normalizeId(gene), index]));
  const keys = list.genes.map(() => new Set<string>());
  const matchCounts = [];
  for (const study of studies) {
    const { rowIds } = await load(study.expression);
    const { symbols, features } = await load(study.genes);
    const matches = new Set<number>();
    rowIds.forEach((key, row) => {
      const gene = [key, symbols[row] ?? key, features[row]]
        .map((id) => geneIndices.get(normalizeId(id)))
        .find((geneIndex) => geneIndex !== undefined);
      if (gene === undefined) return;
      matches.add(gene);
      keys[gene].add(key);
    });
    matchCounts.push(matches.size);
  }
  const weights = new Map<string, number>();
  keys.forEach((matches, gene) =>
    matches.forEach((key) =>
      weights.set(key, (weights.get(key) ?? 0) + list.weights[gene] / matches.size),
    ),
  );
  return {
    weights: createMatrixFromRows([name], [...weights.keys()], [[...weights.values()]]),
    matchCounts,
  };
}
