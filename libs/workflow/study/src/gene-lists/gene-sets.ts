import { formatNameList } from "@metafactor/analysis";
import { createInputError } from "@metafactor/errors";
import type { GeneSet } from "@metafactor/evaluation";
import { readGeneSets } from "@metafactor/formats";
import { defineTask, type Ref } from "@metafactor/task";
import { GENE_SETS_ROLE } from "../ingest/study-files";
import type { GeneIdentifiers } from "../types";

export const ingestGeneSetsTask = defineTask({
  kind: "ingest.gene-sets",
  service: "ingest",
  async run(file: Ref<Uint8Array>, { load, save }) {
    const sets = await readGeneSets({ name: GENE_SETS_ROLE, bytes: await load(file) });
    return { sets: await save(sets), count: sets.length };
  },
});

/** Counts the genes of a collection that occur in at least one study. Throws if there are none. */
export const matchGeneSetsTask = defineTask({
  kind: "ingest.match-gene-sets",
  service: "ingest",
  async run(input: { sets: Ref<GeneSet[]>; studies: Ref<GeneIdentifiers>[] }, { load }) {
    const studies = await Promise.all(input.studies.map(load));
    const symbols = new Set(
      studies.flatMap(({ symbols }) => symbols.filter((symbol) => symbol !== null)),
    );
    const genes = [...new Set((await load(input.sets)).flatMap(({ genes }) => genes))];
    const matched = genes.filter((gene) => symbols.has(gene)).length;
    if (matched > 0) return matched;
    throw createInputError({
      file: GENE_SETS_ROLE,
      message: `None of these genes (${formatNameList(genes, 3)}) is a symbol in any study (${formatNameList([...symbols], 3)}).`,
      remedy: "Use sets of symbols, and give each study a `features` table with a `symbol` column.",
    });
  },
});
