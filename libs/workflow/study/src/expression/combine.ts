// Combines several expression files into one matrix, by columns (same features) or rows (same
// samples).
import { stripEnsemblVersion } from "@metafactor/normalize";
import { bindSamples } from "./bind-samples";
import type { ExpressionData } from "./expression";
import type { DiagnosticCollector } from "../diagnostics/diagnostics";
import { stackFeatures } from "./stack-features";

export function combineExpression(
  parts: ExpressionData[],
  notes: DiagnosticCollector,
): ExpressionData {
  if (parts.length === 1) return parts[0];
  const chips: { ids: Set<string>; parts: ExpressionData[] }[] = [];
  for (const part of parts) {
    const ids = part.matrix.rowIds;
    const chip = chips.find(
      (chip) =>
        2 * ids.filter((id) => chip.ids.has(stripEnsemblVersion(id))).length >
        Math.min(ids.length, chip.ids.size),
    );
    if (chip) chip.parts.push(part);
    else chips.push({ ids: new Set(ids.map(stripEnsemblVersion)), parts: [part] });
  }
  const chipMatrices = chips.map(({ parts }) =>
    parts.length === 1 ? parts[0] : bindSamples(parts, notes),
  );
  return chipMatrices.length === 1 ? chipMatrices[0] : stackFeatures(chipMatrices, notes);
}
