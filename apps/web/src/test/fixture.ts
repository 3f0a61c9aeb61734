import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";
import { parse, stringify } from "yaml";
import { writeMinimalStudies } from "../../../cli/src/test/minimal-studies";

const markup = "</svg><img src=x onerror=alert(1)>";
export const injectionStrings = {
  run: `${markup}"run`,
  study: `../${markup}?a=%2#`,
  /** The prefix of every gene symbol. A spreadsheet would evaluate it as a formula. */
  gene: "=1+1<IMG/SRC=X>&LT/../%",
};

/** Writes simulated studies, and a short analysis in which a run, a study and every gene have hostile names. */
export function writeInjectionAnalysis(path) {
  writeMinimalStudies(path("data"));
  const { validation_full: validationStudy } = parse(
    readFileSync(path("data/analysis.yaml"), "utf8"),
  ).studies;
  const content = parse(readFileSync(path("data/brief.yaml"), "utf8"));
  const { experiment, discovery } = content.studies;
  content.name = injectionStrings.run;
  content.studies = { experiment, discovery, [injectionStrings.study]: validationStudy };
  content.validation = { studies: [injectionStrings.study], randomSignatures: 0 };
  delete content.metaSignature;
  writeFileSync(path("data/hostile.yaml"), stringify(content));
  for (const name of [
    experiment.features,
    discovery.features,
    validationStudy.features,
    "gene-sets.gmt",
  ]) {
    const file = path("data", name);
    writeFileSync(file, readFileSync(file, "utf8").replaceAll("SYNTH", injectionStrings.gene));
  }
}

/** Waits for a started `serve --json`, and returns its parsed output. */
export async function waitForServer({ child, ended }) {
  const [line] = await Promise.race([
    once(createInterface(child.stdout), "line"),
    ended.then(({ stderr }) => expect.fail(stderr)),
  ]);
  return { ...JSON.parse(line), stop: () => (child.kill(), ended) };
}

/** Opens a page in a new context. The test fails on an error, a dialog, or a request outside `origins`. */
export async function openMonitoredPage(browser, origins, expected = /(?!)/) {
  const context = await browser.newContext();
  context.setDefaultTimeout(100_000);
  const page = await context.newPage();
  const errors = [];
  page.on("console", (message) => expected.test(message.text()) || errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("dialog", (dialog) => (errors.push(dialog.message()), dialog.dismiss()));
  context.on("request", (request) => {
    const url = new URL(request.url());
    if (!origins.includes(url.origin) && url.protocol !== "data:") errors.push(url.href);
  });
  onTestFinished(async () => {
    await context.close();
    expect(errors).toEqual([]);
  });
  return page;
}

export async function downloadFile(page, name) {
  const [saved] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name }).first().click(),
  ]);
  return readFileSync(await saved.path(), "utf8");
}

/** Waits until nothing on `page` is loading, and returns its heading. */
export async function waitForPageLoad(page) {
  await page.waitForFunction(
    () => document.querySelector("h1, [role=alert]") && !document.querySelector(".loading"),
  );
  expect(await page.getByRole("alert").allTextContents()).toEqual([]);
  return page.locator("h1").textContent();
}
