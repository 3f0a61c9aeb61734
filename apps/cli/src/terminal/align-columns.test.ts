import { expect, it } from "vitest";
import { alignColumns } from "./align-columns";

it("aligns more rows than the maximum argument count of a call", () => {
  const lines = alignColumns([["name", "n"], ...Array(200_000).fill(["a", "1"])]);
  expect([lines[0], lines.at(-1)]).toEqual(["name  n", "a     1"]);
});
