import { h } from "preact";
import { expect, it } from "vitest";
import { CrossReference, ReportFigure, ReportTable } from "./page";
import { renderContent } from "./test/render";

const createPanel = (title) => ({ title, draw: ({ document }) => document.createElement("svg") });
const createFigure = (panels, label) =>
  h(ReportFigure, { title: "Title", note: "", panels, label });

it("adds letters to the panels of a figure that has several", () => {
  const getTitles = (...panels) =>
    [...renderContent(createFigure(panels)).querySelectorAll("h4")].map((title) => title.innerHTML);
  expect(getTitles(createPanel("one"), null, createPanel("two"))).toEqual([
    "<b>a</b>one",
    "<b>b</b>two",
  ]);
  expect(getTitles(createPanel("one"), null)).toEqual(["one"]);
});

it("resolves forward references, and skips absent labels and figures without panels", () => {
  const container = renderContent(
    h("p", null, h(CrossReference, { labels: ["absent", "empty", "later"] })),
    h("p", null, h(CrossReference, { labels: ["absent"] })),
    createFigure([null], "empty"),
    createFigure([createPanel("one")], "later"),
  );
  const texts = [...container.querySelectorAll("p")].map(({ textContent }) => textContent);
  expect(texts).toEqual([" See Figure\u00a01.", ""]);
});

it("escapes a heading that a wide table repeats in its cells for phones", () => {
  const heading = '<b>&amp;"';
  const columns = ["first", heading].map((heading) => ({
    heading,
    kind: "number",
    renderCell: String,
  }));
  const getRepeatedHeading = (row) =>
    renderContent(h(ReportTable, { title: "Title", note: "", rows: [row], columns }))
      .querySelector("td + td")
      .getAttribute("data-heading");
  expect(getRepeatedHeading("9".repeat(30))).toBe(heading);
  expect(getRepeatedHeading("9")).toBeNull();
});
