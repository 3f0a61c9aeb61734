import { computeChiSquareTail } from "./chi-square";

/** The inverse of the standard normal distribution function, for `probability` strictly between 0 and 1. */
export function computeNormalQuantile(probability: number): number {
  const logTail = Math.log(Math.min(probability, 1 - probability));
  // Newton's method on the log of the upper tail, which is concave, so it converges from any start above.
  let z = Math.sqrt(-2 * logTail);
  for (let step = Infinity; Math.abs(step) > 1e-12; z = Math.max(0, z + step)) {
    const tail = computeChiSquareTail(z * z) / 2;
    const density = Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);
    step = ((Math.log(tail) - logTail) * tail) / density;
  }
  return probability < 0.5 ? -z : z;
}
