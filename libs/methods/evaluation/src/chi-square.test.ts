import { computeChiSquareTail } from "@metafactor/inference";
import { it } from "vitest";
import { expectRelativelyClose, referenceResults } from "./test/cohorts";

it("matches R, down to 1e-306", () => {
  expectRelativelyClose(
    referenceResults.tails.statistics.map(computeChiSquareTail),
    referenceResults.tails.pValues,
  );
});
