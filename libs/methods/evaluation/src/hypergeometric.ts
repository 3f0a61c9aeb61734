/**
 * Returns the hypergeometric upper tail: the probability that `drawCount` draws from `total` items,
 * of which `successCount` are successes, contain at least `overlap` successes. The terms are summed
 * directly, so that a small tail keeps its precision.
 */
export function createHypergeometricTail(total: number) {
  const logFactorials = new Float64Array(total + 1);
  for (let n = 2; n <= total; n++) logFactorials[n] = logFactorials[n - 1] + Math.log(n);
  const computeLogBinomial = (n: number, k: number) =>
    logFactorials[n] - logFactorials[k] - logFactorials[n - k];

  return (overlap: number, successCount: number, drawCount: number): number => {
    if (overlap <= Math.max(0, successCount + drawCount - total)) return 1;
    let tail = 0;
    for (let k = Math.min(successCount, drawCount); k >= overlap; k--) {
      tail += Math.exp(
        computeLogBinomial(successCount, k) +
          computeLogBinomial(total - successCount, drawCount - k) -
          computeLogBinomial(total, drawCount),
      );
    }
    return Math.min(1, tail);
  };
}
