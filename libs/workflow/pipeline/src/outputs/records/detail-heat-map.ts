import type { ScoreHeatMap } from "@metafactor/figure-data";
import {
  type Matrix,
  computeMean,
  createIndexMap,
  createRange,
  getRow,
  standardizeVector,
} from "@metafactor/matrix";
import type { SignatureRecord } from "@metafactor/records";
import type { GeneIdentifiers } from "@metafactor/study";

const MAX_GENES = 24;
const MAX_COLUMNS = 160;

/** A study's expression, indexed by gene and by sample id. */
export function createGeneSource({ features, symbols }: GeneIdentifiers, expression: Matrix) {
  const byKey = createIndexMap(expression.rowIds);
  const byProbe = createIndexMap(features);
  const bySymbol = new Map(symbols.map((symbol, row) => [symbol, row]));
  return {
    columns: createIndexMap(expression.columnIds),
    /** Two platforms may use one id for different genes, so an id matches only if the symbols agree. */
    getValues(feature: string, symbol: string | null): Float64Array | undefined {
      const row =
        [byKey.get(feature), byProbe.get(feature)].find(
          (row) => row !== undefined && (symbols[row] ?? symbol) === (symbol ?? symbols[row]),
        ) ?? (symbol === null ? undefined : (byKey.get(symbol) ?? bySymbol.get(symbol)));
      return row === undefined ? undefined : getRow(expression, row);
    },
  };
}

export type GeneSource = ReturnType<typeof createGeneSource>;

export function createScoreHeatMap(
  { studies, loadings, scores }: Pick<SignatureRecord, "studies" | "loadings" | "scores">,
  sources: Map<string, GeneSource>,
): ScoreHeatMap | null {
  const { features, symbols, weights } = loadings;
  const topGenes = createRange(features.length)
    .sort((a, b) => Math.abs(weights[b]) - Math.abs(weights[a]))
    .slice(0, MAX_GENES)
    .sort((a, b) => weights[b] - weights[a]);
  const scoredStudies = scores
    .filter(({ study }) => studies.includes(study))
    .map(({ study, samples, values }) => {
      const source = sources.get(study)!;
      const scored = createRange(samples.length).filter((i) => Number.isFinite(values[i]));
      const score = standardizeVector(new Float64Array(scored.map((i) => values[i])));
      const members = scored.map((i, index) => ({
        sample: samples[i],
        sourceColumn: source.columns.get(samples[i])!,
        score: score[index],
        column: 0,
      }));
      return { study, source, members };
    });
  const ordered = scoredStudies.flatMap(({ members }) => members).sort((a, b) => a.score - b.score);
  if (topGenes.length === 0 || ordered.length === 0) return null;

  const count = Math.min(MAX_COLUMNS, ordered.length);
  const getEdge = (column: number) => Math.floor((column * ordered.length) / count);
  const columns = createRange(count).map((column) =>
    ordered.slice(getEdge(column), getEdge(column + 1)),
  );
  columns.forEach((members, column) => members.forEach((member) => (member.column = column)));

  function computeColumnMeans(gene: number): (number | null)[] {
    const [totals, known] = [new Float64Array(count), new Int32Array(count)];
    for (const { source, members } of scoredStudies) {
      const row = source.getValues(features[gene], symbols[gene]);
      if (!row) continue;
      const values = standardizeVector(
        new Float64Array(members.map(({ sourceColumn }) => row[sourceColumn])),
      );
      members.forEach(({ column }, index) => {
        totals[column] += values[index];
        known[column]++;
      });
    }
    return createRange(count).map((index) =>
      known[index] > 0 ? roundToHundredths(totals[index] / known[index]) : null,
    );
  }

  return {
    studies: scoredStudies.map(({ study }) => study),
    genes: topGenes.map((gene) => ({
      name: symbols[gene] ?? features[gene],
      weight: weights[gene],
      values: computeColumnMeans(gene),
    })),
    counts: columns.map(({ length }) => length),
    samples: columns.map(([{ sample }]) => sample),
    scores: columns.map((members) =>
      roundToHundredths(computeMean(members.map(({ score }) => score))),
    ),
  };
}

/** Adding zero turns −0 into 0, since JSON does not preserve the sign of zero. */
function roundToHundredths(value: number): number {
  return Math.round(100 * value) / 100 + 0;
}
