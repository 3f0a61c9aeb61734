import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { parseAddresses } from "@metafactor/api";
import { openRemoteWorkspace } from "@metafactor/workspace";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { isBrowserMissing, launchBrowser } from "../../../tools/test/browser";
import { readTsv, createSandbox } from "../../cli/src/test/command";
import {
  downloadFile,
  injectionStrings,
  waitForServer,
  waitForPageLoad,
  openMonitoredPage,
  writeInjectionAnalysis,
} from "./test/fixture";

const { path, start, attempt, succeed } = createSandbox();
let server, runId, factor;

async function ask(method, request = {}, { api, token } = server) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(`${api}/${method}`, {
    method: "POST",
    headers,
    body: JSON.stringify(request),
  });
  expect(response.status).toBe(200);
  return response.json();
}

// The run holds the workspace lock while the server starts. The tests start after the run has exited.
beforeAll(async () => {
  writeInjectionAnalysis(path);
  const run = start("run data/hostile.yaml --json");
  await run.says("ingest");
  server = await waitForServer(start("serve --port 0 --json"));
  const { status, stdout, stderr } = await run.ended;
  expect(status, stderr).toBe(0);
  ({ runId } = JSON.parse(stdout));
  const { signatures } = await ask("GetRun", { run: runId });
  factor = signatures.find(({ name }) => name === "F1");
}, 300_000);

describe("serve", () => {
  it("returns the same response over HTTP and gRPC, and serves a concurrent command", async () => {
    const symbol = (await ask("GetSignature", { signature: factor.id })).loadings[0].symbol;
    const client = await openRemoteWorkspace({
      addresses: parseAddresses(server.grpc),
      token: server.token,
    });
    onTestFinished(client.close);
    const byGrpc = await client.withApi((api) => api.queries.getGene({ symbol }));
    expect(byGrpc.roles.map(({ signature }) => signature.id)).toContain(factor.id);
    expect(await ask("GetGene", { symbol })).toMatchObject(byGrpc);
    expect((await succeed("status")).stdout).toContain(runId);
  });

  it("scores samples as the run did", async () => {
    const file = (name) => ({ name, content: readFileSync(path(name)).toString("base64") });
    const { scored } = await ask("Score", {
      model: file("results/factors/model.mfm"),
      expression: file("data/validation_full/expression.tsv"),
    });
    const risks = readTsv(path("results/validation/risk.tsv")).column("risk");
    expect(scored.risk).toEqual(risks.map((risk) => expect.closeTo(risk, 8)));
    const survival = readTsv(path("results/validation/risk.tsv")).column("survival_5y");
    expect(scored.probabilities).toEqual([
      { name: "survival_5y", values: survival.map((value) => expect.closeTo(value, 8)) },
    ]);
  });

  it("scores one patient at a time, and takes null for a missing value", async () => {
    const { ids, rows } = readTsv(path("data/discovery/expression.tsv"));
    const values = rows.map((row) => Number(row[1]));
    const { scored } = await ask("Score", {
      model: { content: readFileSync(path("results/factors/model.mfm")).toString("base64") },
      featureIds: ids,
      options: { reference: "discovery" },
      sample: { values },
    });
    const scoreWithMissing = async (missingValue) => {
      const sample = {
        values: values.map((value, index) => (index % 10 === 0 ? missingValue : value)),
      };
      return (await ask("Score", { scorer: scored.scorer, sample })).scored.risk[0];
    };
    const risk = await scoreWithMissing(null);
    expect(risk).toEqual(expect.any(Number));
    expect(risk).toBe(await scoreWithMissing("NaN"));
    expect(risk).not.toBe(scored.risk[0]);
    const sample = { values: values.map((value) => value + 0.5) };
    const shifted = await ask("Score", { scorer: scored.scorer, sample });
    expect(shifted.scored.risk[0]).toBeCloseTo(scored.risk[0], 9);
  });

  it("restricts its token file to the owner, and reports a port that is in use", async () => {
    expect(readFileSync(server.tokenFile, "utf8").trim()).toBe(server.token);
    expect(statSync(server.tokenFile).mode & 0o077).toBe(0);
    expect((await fetch(`${server.api}/ListRuns`)).status).toBe(401);
    await expect(openRemoteWorkspace({ addresses: parseAddresses(server.grpc) })).rejects.toThrow(
      /token/,
    );
    expect(await attempt(`serve --port ${new URL(server.url).port}`)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/Port \d+ cannot be used/),
    });
    expect(existsSync(server.tokenFile)).toBe(true);
  });
});

describe.skipIf(isBrowserMissing())("the explorer", () => {
  let browser;
  beforeAll(async () => void (browser = await launchBrowser()));
  afterAll(() => browser?.close());

  async function open(url, expected) {
    const page = await openMonitoredPage(browser, [server.url], expected);
    await page.goto(`${server.url}${url}#token=${server.token}`);
    // The token is stored only after the server accepts it. An earlier navigation would lose it.
    await page.waitForFunction(() => localStorage.length > 0);
    return page;
  }
  const waitForHeading = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();

  it("navigates from a submission to a gene's page, and back", async () => {
    const { loadings } = await ask("GetSignature", { signature: factor.id });
    const page = await open("/");
    await page.getByRole("link", { name: "New analysis" }).click();
    await page.getByLabel("Find factors: discovery").check();
    await page.getByLabel(`Validate them: ${injectionStrings.study}`).check();
    await page.getByLabel("Name", { exact: true }).fill("second");
    await page.getByLabel("Anchor genes").fill(loadings[0].feature);
    const file = page.getByRole("textbox", { name: "Analysis file" });
    const brief = "factors:\n  chains: 2\n  maxSweeps: 200\n  restarts: 2\n  maxVariables: 40";
    await file.fill(
      `${(await file.inputValue()).replace("factors:", brief)}\nsurvival: { iterations: 200 }`,
    );
    await page.getByRole("button", { name: "Start the run" }).click();

    await waitForHeading(page, "second");
    const result = page.getByRole("region", { name: "Signatures and factors" });
    await result.getByRole("link", { name: /^F1\b/ }).click();
    await waitForHeading(page, `Survival in ${injectionStrings.study}`);
    await waitForPageLoad(page);
    expect(await page.locator("figure svg").count()).toBeGreaterThanOrEqual(4);
    const gene = page.getByRole("region", { name: "Genes", exact: true }).getByRole("link").first();
    const symbol = await gene.textContent();
    expect(symbol).toContain(injectionStrings.gene);
    await gene.click();
    await waitForHeading(page, symbol);

    await page.reload();
    expect(await waitForPageLoad(page)).toBe(symbol);
    expect(
      await page.getByRole("row").filter({ hasText: "factor · second" }).count(),
    ).toBeGreaterThan(0);
    await page.goBack();
    await waitForHeading(page, "Similar signatures");
  });

  it("renders every view at its URL at phone width, with names escaped", async () => {
    const page = await open("/");
    await page.setViewportSize({ width: 360, height: 700 });
    const name = (text) => new URLSearchParams({ name: text });
    const { symbol } = (await ask("GetSignature", { signature: factor.id })).loadings[0];
    const views = [
      ["/runs?state=finished", injectionStrings.run],
      ["/studies", injectionStrings.study],
      [`/studies?${name(injectionStrings.study)}`, injectionStrings.study],
      ["/signatures?kind=factor", injectionStrings.gene],
      [`/signatures/${factor.id}`, injectionStrings.gene],
      [`/genes?${name(symbol)}`, injectionStrings.run],
      [`/runs/${runId}`, injectionStrings.study],
      [`/runs/${runId}/files`, "scores.tsv"],
      [`/runs/${runId}/provenance`, "discovery/expression.tsv"],
      [`/runs/${runId}/compare?with=second`, "closest counterparts"],
      ["/replicating?studies=1", injectionStrings.study],
      [`/search?text=${encodeURIComponent("=1+1<")}`, injectionStrings.gene],
      [
        `/similar#${new URLSearchParams({ genes: formatFeatures(await ask("GetSignature", { signature: factor.id })) })}`,
        "Closest to your",
      ],
      ["/new", injectionStrings.study],
      ["/nowhere", "No such page"],
    ];
    for (const [url, text] of views) {
      await page.goto(server.url + url);
      await waitForPageLoad(page);
      expect(await page.locator("main").textContent(), url).toContain(text);
      expect(await page.locator("img, body script").count(), url).toBe(0);
      expect(
        await page.evaluate(() => document.documentElement.scrollWidth),
        url,
      ).toBeLessThanOrEqual(360);
    }
  });
  const formatFeatures = ({ loadings }) => loadings.map(({ feature }) => feature).join(" ");

  it("downloads complete tables, standalone figures and result files", async () => {
    const { loadings } = await ask("GetSignature", { signature: factor.id });
    const page = await open(`/signatures/${factor.id}`);
    const parseRows = (text) =>
      text
        .trimEnd()
        .split("\n")
        .slice(1)
        .map((line) => line.split("\t"));
    const genes = parseRows(await downloadFile(page, "TSV: Genes"));
    expect(genes.map((row) => Number(row[2]))).toEqual(loadings.map(({ weight }) => weight));
    expect(genes[0][0]).toMatch(/^"?'=1\+1/);

    const svg = await downloadFile(page, "SVG: Expression of the top genes");
    const parsed = await page.evaluate((text) => {
      const { documentElement: root } = new DOMParser().parseFromString(text, "image/svg+xml");
      return [root.namespaceURI, root.querySelectorAll("parsererror, img, script").length];
    }, svg);
    expect(parsed).toEqual(["http://www.w3.org/2000/svg", 0]);

    // Forces a page size of 2, so that the download must fetch several pages.
    await page.route("**/ListSignatures", (route) =>
      route.continue({
        postData: JSON.stringify({ ...route.request().postDataJSON(), pageSize: 2, kind: "" }),
      }),
    );
    await page.goto(`${server.url}/signatures`);
    const { signatures } = await ask("ListSignatures", { pageSize: 1000 });
    expect(
      parseRows(await downloadFile(page, "TSV: Signatures")).map(([id]) => id.replace("'", "")),
    ).toEqual(signatures.map(({ signature }) => signature.id));

    await page.goto(`${server.url}/runs/${runId}/files`);
    const saved = await downloadFile(page, "Download: factors/scores.tsv");
    expect(saved).toBe(readFileSync(path("results/factors/scores.tsv"), "utf8"));
  });

  it("shows a report with its styles, but with no origin and no scripts", async () => {
    const page = await open(`/runs/${runId}`, /Blocked script execution in 'about:srcdoc'/);
    await page.getByRole("link", { name: "Read the report" }).click();
    await page
      .frameLocator("iframe")
      .getByRole("heading", { name: injectionStrings.run })
      .waitFor();
    await page.frameLocator("iframe").getByRole("link", { name: "Provenance" }).first().click();
    await page
      .frames()[1]
      .waitForFunction(() => scrollY > 0 && location.href.startsWith("about:srcdoc#"));

    const body =
      "<style>p { color: rgb(1, 2, 3) }</style><p>inert</p><script>document.body.append(localStorage.length)</script>";
    await page.route("**/files/report.html", (route) => route.fulfill({ body }));
    await page.reload();
    const result = await page
      .frameLocator("iframe")
      .getByText("inert")
      .evaluate((element) => [origin, getComputedStyle(element).color, document.body.innerText]);
    expect(result).toEqual(["null", "rgb(1, 2, 3)", "inert"]);
  });

  it("compares a run with the latest other run of its name, and never with itself", async () => {
    const submit = async (seed) => {
      const studies = { discovery: { stored: "discovery" } };
      const analysis = JSON.stringify({ name: "shared", seed, studies });
      const { runId: id } = await ask("SubmitAnalysis", { analysis });
      const getState = async () => (await ask("GetRun", { run: id })).status.state;
      await expect.poll(getState, { timeout: 200_000 }).toBe("finished");
      return id;
    };
    const [earlier, later] = [await submit(11), await submit(22)];
    const page = await open(`/runs/${later}/compare?with=shared`, /status of 400/);
    await waitForPageLoad(page);
    expect(await page.getByRole("row", { name: /^seed/ }).allInnerTexts()).toEqual([
      expect.stringMatching(/22\s+11/),
    ]);
    expect(await page.getByLabel("Compare with").inputValue()).toBe(earlier);
    await page.goto(`${server.url}/runs/${later}/compare?with=${later}`);
    expect(await page.getByRole("alert").textContent()).toContain("compared with itself");
  });

  it("states a study's version wherever it names the study", async () => {
    const { version } = (await ask("GetStudy", { study: "discovery" })).study;
    const page = await open("/");
    for (const url of [
      "/new",
      "/runs",
      "/signatures",
      `/signatures/${factor.id}`,
      `/runs/${runId}`,
    ]) {
      await page.goto(server.url + url);
      await waitForPageLoad(page);
      expect(await page.locator("main").textContent(), url).toContain(`discovery@${version}`);
    }
  });

  it("shows an analysis file's errors, tracks a run's progress, and cancels it", async () => {
    const { loadings } = await ask("GetSignature", { signature: factor.id });
    const page = await open("/new", /status of 400/);
    const submit = async (study) => {
      const factors = {
        studies: ["a"],
        anchors: [loadings[0].feature],
        restarts: 1,
        chains: 2,
        maxSweeps: 200,
        maxVariables: 30,
      };
      const analysis = {
        studies: { a: { stored: study } },
        factors,
        survival: { iterations: 10_000_000 },
      };
      await page.getByRole("textbox", { name: "Analysis file" }).fill(JSON.stringify(analysis));
      await page.getByRole("button", { name: "Start the run" }).click();
    };
    await submit("absent");
    expect(await page.getByRole("alert").textContent()).toMatch(/line 1.*absent/);
    await submit("discovery");
    await page.getByRole("progressbar", { name: "factor search" }).waitFor();
    await page.getByRole("button", { name: "Cancel the run" }).click();
    await page.getByText("The run was cancelled.").waitFor();
    expect((await ask("ListRuns")).runs[0].state).toBe("cancelled");
  });

  it("shows the cause of a failed run, without a console error", async () => {
    const factors = { studies: ["discovery"], anchors: ["UNHEARD"] };
    const analysis = JSON.stringify({ studies: { discovery: { stored: "discovery" } }, factors });
    const page = await open(`/runs/${(await ask("SubmitAnalysis", { analysis })).runId}`);
    expect(await page.getByRole("alert").textContent()).toMatch(/The run failed.*UNHEARD/);
  });

  it("asks for a token, keeps it out of URLs, and removes it on request", async () => {
    const page = await openMonitoredPage(browser, [server.url]);
    const addresses = [];
    page.on("request", (request) => addresses.push(request.url()));
    await page.goto(`${server.url}/studies`);
    const enter = async (token) => {
      await page.getByRole("textbox", { name: "Token" }).fill(token);
      await page.getByRole("button", { name: "Continue" }).click();
    };
    await enter("not-the-token");
    await page.getByText("does not know this token").waitFor();
    await enter(server.token);
    await waitForHeading(page, "Stored studies");

    await page.getByRole("link", { name: "Token" }).click();
    await page.getByRole("button", { name: "Forget" }).click();
    await waitForHeading(page, "Enter a token");
    await page.goto(`${server.url}/token#token=${server.token}`);
    await waitForHeading(page, "Your token");
    expect([page.url(), ...addresses].join()).not.toContain(server.token);
  });

  it("cannot be called from another site's page, even where it asks for no token", async () => {
    vi.stubEnv("METAFACTOR_TOKEN", server.token);
    onTestFinished(() => void vi.unstubAllEnvs());
    const open = await waitForServer(
      start(`serve --port 0 --anyone --json --server ${server.grpc}`),
    );
    onTestFinished(open.stop);
    const site = createServer((_, response) => response.end("<p>Another site</p>"));
    await once(site.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void site.close());
    const origin = `http://127.0.0.1:${site.address().port}`;

    const page = await openMonitoredPage(
      browser,
      [origin, open.url],
      /CORS|Failed to load|frame-ancestors/,
    );
    await page.goto(`${open.url}/runs/${runId}`);
    expect(await waitForPageLoad(page)).toBe(injectionStrings.run);
    await page.goto(origin);
    const outcomes = await page.evaluate(
      async ([api, body]) => {
        const json = { "content-type": "application/json" };
        const calls = [
          fetch(`${api}/ListRuns`),
          fetch(`${api}/DeleteRun`, { method: "POST", body, headers: json }),
          fetch(`${api}/DeleteRun`, { method: "POST", body, headers: json, mode: "no-cors" }),
        ];
        return (await Promise.allSettled(calls)).map(({ status }) => status);
      },
      [open.api, JSON.stringify({ runId })],
    );
    expect(outcomes).toEqual(["rejected", "rejected", "rejected"]);
    const followed = page.waitForResponse(`${open.api}/ListRuns`);
    await page.evaluate((api) => void (location.href = `${api}/ListRuns`), open.api);
    expect((await followed).status()).toBe(403);
    expect((await ask("GetRun", { run: runId }, open)).status.state).toBe("finished");
  });

  it("shows an error after the server has stopped and removed its token file", async () => {
    const page = await open("/studies", /ERR_CONNECTION|ERR_EMPTY/);
    await waitForPageLoad(page);
    expect((await server.stop()).status).toBe(0);
    expect(existsSync(server.tokenFile)).toBe(false);
    await page.getByRole("link", { name: "Signatures" }).click();
    expect(await page.getByRole("alert").textContent()).toContain("cannot be reached");
  });
});
