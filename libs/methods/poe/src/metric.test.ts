import { createRange } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { computeGeneMetric } from "./metric";

it("never gives the log odds a larger standard deviation than the prior, even at the minimum limits", () => {
  const logOdds = createRange(120).map((gene) => gene / 10 - 11);
  const side = { logOdds, logHeight: logOdds.map((value) => value - Math.log(3)) };
  const rows = computeGeneMetric(
    { logSpread: new Float64Array(logOdds.length), sides: [side, side] },
    { meanSpread: 2, rate: 0.1, logOddsSpread: [3, 3] },
    { samples: 3000, free: 3000 },
  );
  const sds = logOdds.map((_, gene) => Math.hypot(...rows.slice(3, 6).map((row) => row[gene])));
  expect(Math.max(...sds)).toBeLessThan(3);
  expect(Math.min(...sds)).toBeGreaterThan(0);
});
