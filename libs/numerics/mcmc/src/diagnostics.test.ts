import { createRange } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { computeChainDiagnostics } from "./diagnostics";
import { RandomGenerator } from "./random";

/** Four stationary AR(1) chains with the given lag-1 `autocorrelation`. */
function simulateChains(autocorrelation, transform = (value) => value) {
  const random = new RandomGenerator("diagnostics");
  return createRange(4).map((chain) => {
    let value = random.drawNormal();
    return createRange(4000).map((draw) => {
      value =
        autocorrelation * value +
        Math.sqrt(1 - autocorrelation * autocorrelation) * random.drawNormal();
      return transform(value, chain, draw);
    });
  });
}

it.each([0, 0.5, 0.9])(
  "gives the known effective size at autocorrelation %s",
  (autocorrelation) => {
    const { rHat, effectiveSize } = computeChainDiagnostics(simulateChains(autocorrelation));
    expect(rHat).toBeLessThan(1.01);
    const expected = (16_000 * (1 - autocorrelation)) / (1 + autocorrelation);
    expect(Math.abs(effectiveSize / expected - 1)).toBeLessThan(0.2);
  },
);

it.each([
  ["one chain with a shifted mean", (value, chain) => value + (chain === 0 ? 1.5 : 0)],
  ["one chain with a larger variance", (value, chain) => value * (chain === 0 ? 4 : 1)],
  ["a drift in every chain", (value, _, draw) => value + draw / 2000],
  ["chains constant at different values", (_, chain) => chain],
])("detects %s", (_, transform) => {
  expect(computeChainDiagnostics(simulateChains(0, transform)).rHat).toBeGreaterThan(1.05);
});

it("gives an R-hat near 1 for a constant, and for a quantity that is mostly zero", () => {
  expect(computeChainDiagnostics(simulateChains(0, () => 0)).rHat).toBe(1);
  expect(
    computeChainDiagnostics(simulateChains(0, (value) => (value > 2 ? value : 0))).rHat,
  ).toBeLessThan(1.01);
});
