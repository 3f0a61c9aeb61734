import { formatNameList, findNearestName } from "@metafactor/analysis";
import { createInputError, type Problem } from "@metafactor/errors";
import { createRange, type Matrix } from "@metafactor/matrix";
import { selectMostVariableRows, stripEnsemblVersion } from "@metafactor/normalize";
import { defineTask } from "@metafactor/task";
import { createSettingLocation } from "../diagnostics/problems";
import type { GeneIdentifiers, PreparedStudies, PreparedStudy } from "../types";

export interface JoinInput {
  /** The training cohort of the factor model. */
  cohort: Pick<PreparedStudy, "name" | "expression" | "genes" | "dropped">;
  others: Pick<PreparedStudy, "name" | "expression">[];
  anchors: string[];
  terms: string[];
}

/** Checks that every study shares rows with `cohort`, and resolves each anchor to a term or a row. */
export const joinStudiesTask = defineTask<JoinInput, Pick<PreparedStudies, "anchors" | "shared">>({
  kind: "ingest.join",
  service: "ingest",
  async run({ cohort, others, anchors, terms }, { load }) {
    const matrix = await load(cohort.expression);
    const genes = await load(cohort.genes);
    const dropped = await load(cohort.dropped);
    const keys = new Set(matrix.rowIds);
    const problems: Problem[] = [];

    const shared = [];
    for (const { name, expression } of others) {
      const { rowIds } = await load(expression);
      const rows = rowIds.filter((id) => keys.has(id)).length;
      shared.push({ study: name, rows });
      if (rows > 0) continue;
      problems.push({
        ...createSettingLocation("studies", name),
        message: `"${name}" (${formatNameList(rowIds, 3)}) has no ids in common with "${cohort.name}" (${formatNameList(matrix.rowIds, 3)}).`,
        remedy: "Give each a `features` table with a `symbol` column, and join by symbol.",
      });
    }

    const anchorRows = new Set<string>();
    const resolvedAnchors = anchors.map((name, index) => {
      if (terms.includes(name))
        return { name, ...(keys.has(name) && { hidesGene: true as const }) };
      const row = findGene(name, matrix, genes);
      const location = createSettingLocation("factors", "anchors", index);
      if (row === undefined) {
        const reason = dropped.find(({ feature }) => feature === name)?.reason;
        const suggestion = findNearestName(name, terms) ?? findNearestName(name, matrix.rowIds);
        problems.push({
          ...location,
          message: reason
            ? `The anchor "${name}" was left out of "${cohort.name}" (${reason}).`
            : `The anchor "${name}" is neither a term nor a gene that "${cohort.name}" keeps.`,
          remedy: suggestion && !reason ? `Did you mean "${suggestion}"?` : "Choose another.",
        });
      } else if (anchorRows.has(row)) {
        const message = `The anchor "${name}" is the same gene as an earlier one.`;
        problems.push({ ...location, message, remedy: "Remove it." });
      } else anchorRows.add(row);
      return { name, row };
    });
    if (problems.length > 0) throw createInputError(...problems);
    return { anchors: resolvedAnchors, shared };
  },
});

/**
 * The join key for `name`, matched as a key, else as a symbol (its most variable probe), else as a
 * probe id.
 */
export function findGene(
  name: string,
  matrix: Matrix,
  { features, symbols }: GeneIdentifiers,
): string | undefined {
  const key = stripEnsemblVersion(name);
  if (matrix.rowIds.includes(key)) return key;
  const probes = createRange(symbols.length).filter((row) => symbols[row] === key);
  const [best] = selectMostVariableRows(
    matrix,
    probes.map((row) => ({ row, key })),
  );
  return matrix.rowIds[best?.row ?? features.indexOf(name)];
}
