/** log Γ(x) by Stirling's series, after shifting `x` to at least 15 for an error below 1e-11. */
export function computeLogGamma(x: number): number {
  let product = 1;
  while (x < 15) product *= x++;
  const series = (1 / 12 - (1 / 360 - 1 / (1260 * x * x)) / (x * x)) / x;
  return (x - 0.5) * Math.log(x) - x + 0.5 * Math.log(2 * Math.PI) + series - Math.log(product);
}
