/**
 * The upper tail probability of χ² on one degree of freedom: erfc(x) at x = √(statistic / 2). For x
 * ≥ 1.5 it uses a continued fraction, not a subtraction, so tiny values keep their precision.
 */
export function computeChiSquareTail(statistic: number): number {
  const x = Math.sqrt(statistic / 2);
  const density = Math.exp(-statistic / 2) / Math.sqrt(Math.PI);
  if (x < 1.5) {
    let series = 1;
    for (let k = 40; k > 0; k--) series = 1 + (series * statistic) / (2 * k + 1);
    return 1 - 2 * x * density * series;
  }
  let fraction = x;
  for (let k = 150; k > 0; k--) fraction = x + k / 2 / fraction;
  return density / fraction;
}
