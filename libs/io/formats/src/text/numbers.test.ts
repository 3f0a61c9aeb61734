import * as fc from "fast-check";
import { expect, it } from "vitest";
import { NumberReader } from "./numbers";

it("rounds decimals exactly as Number does", async () => {
  const reader = new NumberReader();
  reader.read("0.5");
  await fc.assert(
    fc.property(fc.stringMatching(/^-?\d{1,10}\.\d{1,10}$/), (cell) =>
      Object.is(reader.read(cell), Number(cell)),
    ),
    { seed: 1, numRuns: 5000 },
  );
});

it.each(["-", ".", "-.", "1.2.3", "1-", "1e", "1 2"])("rejects %j", (cell) => {
  const reader = new NumberReader();
  reader.read("0.5");
  expect(reader.read(cell)).toBeUndefined();
});
