import { computeMean, createRange, computeStandardDeviation } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";

/** Copies the first tumours of one study into another, as technical replicates. */
export function duplicateSamples(from, to, count) {
  const random = new RandomGenerator("again");
  const [width, toWidth] = [from, to].map(({ expression }) => expression.columnIds.length);
  to.expression.rowIds.forEach((gene, row) => {
    const source = from.expression.rowIds.indexOf(gene);
    if (source < 0) return;
    const [sourceRow, targetRow] = [
      from.expression.values.subarray(source * width, (source + 1) * width),
      to.expression.values.subarray(row * toWidth, (row + 1) * toWidth),
    ];
    const [a, b] = [sourceRow, targetRow].map((values) => {
      const known = values.filter(Number.isFinite);
      return { centre: computeMean(known), spread: computeStandardDeviation(known) };
    });
    for (const i of createRange(count)) {
      targetRow[i] =
        b.centre + b.spread * ((sourceRow[i] - a.centre) / a.spread + 0.1 * random.drawNormal());
    }
  });
  return to.expression.columnIds.slice(0, count);
}
