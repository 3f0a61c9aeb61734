import { formatNameList } from "@metafactor/analysis";
import type { Matrix } from "@metafactor/matrix";
import { assessQuality, type QualityMetrics } from "@metafactor/normalize";
import type { DiagnosticCollector } from "../diagnostics/diagnostics";
import { measureScale } from "./scale";

/** Reports the value range of a prepared matrix, and warns about outlier samples. */
export function describeQuality(matrix: Matrix, notes: DiagnosticCollector): QualityMetrics {
  const quality = assessQuality(matrix);
  const { min, max } = measureScale({ matrix });
  const medians = quality.percentiles.map((percentiles) => percentiles[2]).sort((a, b) => a - b);
  const roundValue = (value: number) => Number(value.toPrecision(3));
  notes.addInfo(
    `Values from ${roundValue(min)} to ${roundValue(max)}; samples' medians from ${roundValue(medians[0])} to ${roundValue(medians[medians.length - 1])}`,
  );
  if (quality.outliers.length > 0) {
    const names = quality.outliers.map((sample) => quality.samples[sample]);
    notes.addWarning(`Outlier samples, which are kept: ${formatNameList(names, 20)}.`);
  }
  return quality;
}
