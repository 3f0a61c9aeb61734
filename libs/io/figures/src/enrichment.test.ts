import { expect, it } from "vitest";
import { drawEnrichmentBars } from "./enrichment";
import { testCanvas } from "./test/canvas";

it.each([1, 2, 7])("draws a set's two bars without overlap, with %i sets", (count) => {
  const sets = Array(count).fill({ name: "set", inList: 0.3, overall: 0.1, note: "" });
  const bars = drawEnrichmentBars(sets, testCanvas).querySelectorAll('[aria-label="bar"] rect');
  const [upper, lower] = [bars[0], bars[count]].map((bar) =>
    ["y", "height"].map((name) => Number(bar.getAttribute(name))),
  );
  expect(upper[1]).toBeGreaterThan(5);
  expect(upper[0] + upper[1]).toBeLessThanOrEqual(lower[0] + 1);
});
