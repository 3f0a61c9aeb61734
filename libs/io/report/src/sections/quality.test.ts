import { createMatrix, createRange } from "@metafactor/matrix";
import { assessQuality } from "@metafactor/normalize";
import { h } from "preact";
import { expect, it } from "vitest";
import { renderContent } from "../test/render";
import { QualitySection } from "./quality";

it("draws each study, and escapes an outlying sample's name", () => {
  const matrix = createMatrix(createRange(50).map(String), [
    ...createRange(11).map(String),
    "<script>",
  ]);
  matrix.values = matrix.values.map(
    (_, cell) => Math.sin(cell * cell) * (cell % 12 === 11 ? 6 : 1),
  );
  const studies = [
    { name: "a", normalization: ["Quantiles normalised"], quality: assessQuality(matrix) },
  ];
  const section = renderContent(h(QualitySection, { studies }));
  expect(section.querySelector("tbody").textContent).toMatch(
    /Quantiles normalised<script> \(\d\.\d×\)$/,
  );
  expect([section.querySelectorAll("svg").length, section.querySelector("script")]).toEqual([
    2,
    null,
  ]);
  expect(section.outerHTML).not.toContain("NaN");
});
