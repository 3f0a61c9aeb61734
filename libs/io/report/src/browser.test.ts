import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { describe, expect, it, onTestFinished } from "vitest";
import { renderReport } from "./render-report";
import { toMarkup, replaceUserNames } from "./test/replace-names";
import { simulateReportData } from "./test/simulated";

const executablePath =
  process.env.CHROMIUM_PATH ||
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((directory) => ["chromium", "chromium-browser"].map((name) => join(directory, name)))
    .find((path) => existsSync(path));

const installHint =
  "The report's browser test needs Chromium: run `sudo apt-get install chromium`, or set CHROMIUM_PATH.";
const skipped = !executablePath && process.env.CI !== "true";
// Vitest drops the console output of a file whose tests are all skipped.
if (skipped) process.stderr.write(`${installHint}\n`);

/** Returns the elements that need horizontal scrolling. */
const findOverflowingElements = () =>
  [...document.querySelectorAll("html, .table")]
    .filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth)
    .map(({ id, tagName }) => id || tagName);

const measureFigures = (figures) =>
  figures.map((figure) => {
    const box = figure.getBoundingClientRect();
    const outside = [...figure.querySelectorAll("text")].filter((text) => {
      const { left, right } = text.getBoundingClientRect();
      return left < box.left - 8 || right > box.right + 8;
    });
    const { width, height } = figure.getBBox();
    return {
      width: Math.min(width, box.width),
      height: Math.min(height, box.height),
      fontSize: parseFloat(getComputedStyle(figure).fontSize) * figure.getScreenCTM().a,
      outside: outside.map((text) => text.textContent),
    };
  });

describe.skipIf(skipped)("the report in a browser", () => {
  it("loads without requests or errors and shows legible figures on a laptop and a phone, also with markup in names", async () => {
    expect(executablePath, installHint).toBeDefined();
    const directory = mkdtempSync(join(tmpdir(), "metafactor-report-"));
    onTestFinished(() => rmSync(directory, { recursive: true }));
    const browser = await chromium.launch({
      executablePath,
      args: ["--disable-gpu", "--disable-quic"],
    });
    onTestFinished(() => browser.close());

    const simulated = await simulateReportData();
    for (const data of [simulated, replaceUserNames(simulated, toMarkup)]) {
      const file = join(directory, "report.html");
      writeFileSync(file, renderReport(data));
      const page = await browser.newPage();
      const [requests, errors] = [[], []];
      page.on("request", (request) => requests.push(request.url()));
      page.on("console", (message) => errors.push(message.text()));
      page.on("pageerror", (error) => errors.push(error.message));
      await page.goto(pathToFileURL(file).href);

      expect(requests).toEqual([pathToFileURL(file).href]);
      expect(errors).toEqual([]);
      expect(await page.title()).toBe(data.name);
      expect(await page.locator("script, img").count()).toBe(0);

      const visibleFigureCounts = [];
      for (const width of [1200, 360]) {
        await page.setViewportSize({ width, height: 800 });
        expect(await page.evaluate(findOverflowingElements)).toEqual([]);
        const figures = await page.locator("figure svg:visible").evaluateAll(measureFigures);
        expect(figures.length).toBeGreaterThan(20);
        for (const { width, height, fontSize, outside } of figures) {
          expect(width).toBeGreaterThan(200);
          expect(height).toBeGreaterThan(60);
          expect(fontSize).toBeGreaterThan(10.5);
          expect(outside).toEqual([]);
        }
        visibleFigureCounts.push(await page.locator("figure:has(svg:visible)").count());
      }
      expect(visibleFigureCounts).toEqual(Array(2).fill(await page.locator("figure").count()));
    }
  });
});
