import type { NormalizationStep } from "@metafactor/normalize";
import { defineTask } from "@metafactor/task";
import { type CountFilter, normalizeExpression } from "../preprocessing/normalization";
import { DiagnosticCollector } from "../diagnostics/diagnostics";
import { loadExpression, saveMetadata, type StoredExpression } from "./parse-study";
import { removeRows, selectSamples } from "../expression/subset";

interface NormalizeInput {
  expression: StoredExpression;
  excludedRows: number[];
  excludedColumns: number[];
  steps: NormalizationStep[];
  countFilter?: CountFilter;
}

/** Removes `excludedRows` and `excludedColumns` from a parsed matrix, and applies `steps`. */
export const normalizeStudyTask = defineTask({
  kind: "ingest.normalize",
  service: "ingest",
  async run({ steps, countFilter, ...input }: NormalizeInput, { load, save }) {
    const parsed = await loadExpression(input.expression, load);
    const excluded = new Set(input.excludedColumns);
    const expression = {
      ...selectSamples(
        removeRows(parsed, input.excludedRows),
        parsed.matrix.columnIds.filter((_, column) => !excluded.has(column)),
      ),
    };
    // The steps modify the matrix in place, and a loaded value is shared with other tasks.
    if (steps.length > 0 && expression.matrix === parsed.matrix) {
      expression.matrix = { ...parsed.matrix, values: parsed.matrix.values.slice() };
    }
    const notes = new DiagnosticCollector();
    const lowCountRows = normalizeExpression(expression, steps, notes, countFilter);
    const isUnchanged = expression.matrix === parsed.matrix;
    return {
      expression: {
        matrix: isUnchanged ? input.expression.matrix : await save(expression.matrix),
        metadata: await saveMetadata(expression, save),
      },
      lowCountRows: await save(lowCountRows),
      diagnostics: { ...notes },
    };
  },
});
