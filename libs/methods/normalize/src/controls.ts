import {
  centerVector,
  createMatrix,
  type Matrix,
  createMatrixFromRows,
  computePrincipalComponents,
  getRows,
  selectRows,
  LinearSpan,
  standardizeRows,
} from "@metafactor/matrix";

/** A control is confounded if the design explains more than this fraction of its variance. */
const MAX_EXPLAINED_FRACTION = 0.8;
/** The residual degrees of freedom reserved for each gene's noise variance. */
const MIN_RESIDUAL_DEGREES_OF_FREEDOM = 3;

export interface ArtifactControls {
  /** Controls × samples, each of mean 0 and standard deviation 1. */
  controls: Matrix;
  /** `term` is the design row that is most strongly correlated with the control. */
  confounded: { control: string; explained: number; term: string }[];
}

/** The leading principal components of the control `probes`, which must have no missing values. */
export function computeArtifactControls(
  probes: Matrix,
  count: number,
  design?: Matrix,
): ArtifactControls {
  const samples = probes.columnIds;
  const terms = design ?? createMatrix([], samples);
  const maxControlCount = Math.max(
    0,
    samples.length - 1 - terms.rowIds.length - MIN_RESIDUAL_DEGREES_OF_FREEDOM,
  );
  const components = computePrincipalComponents(probes, count).scores;
  const names = components.map((_, index) => `control_${index + 1}`);
  const allControls = standardizeRows(createMatrixFromRows(names, samples, components));

  const createSpan = (rows: Float64Array[]) => {
    const span = new LinearSpan();
    for (const row of rows) span.add(centerVector(row.slice()));
    return span;
  };
  const termRows = getRows(terms);
  const designSpan = createSpan(termRows);
  const kept: number[] = [];
  const confounded: ArtifactControls["confounded"] = [];
  getRows(allControls).forEach((control, index) => {
    const explained = 1 - designSpan.computeResidualFraction(control);
    if (explained <= MAX_EXPLAINED_FRACTION) kept.push(index);
    else {
      const residualFractions = termRows.map((row) =>
        createSpan([row]).computeResidualFraction(control),
      );
      const term = terms.rowIds[residualFractions.indexOf(Math.min(...residualFractions))];
      confounded.push({ control: names[index], explained, term });
    }
  });
  return { controls: selectRows(allControls, kept.slice(0, maxControlCount)), confounded };
}
