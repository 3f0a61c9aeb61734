import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { afterAll, beforeEach, expect, it, vi } from "vitest";
import {
  createPlatformTable,
  createSeriesMatrix,
} from "../../../../libs/io/formats/src/test/samples";
import { listFiles, createSandbox } from "../test/command";
import { downloadGeoSeries } from "./series";

const createMatrixFile = (platform, ids, genes) =>
  createSeriesMatrix({
    platform,
    ids,
    rows: genes.map((gene) => [gene, ...ids.map((_, j) => 8 + Math.sin(parseInt(gene) * (j + 1)))]),
    about: [
      ["title", ...ids.map((_, j) => `T${j}`)],
      ["characteristics_ch1", "er: 1", "er: 0", "er: 1"],
    ],
  });
const FILES = {
  "series/GSE3nnn/GSE3494/matrix/GSE3494-GPL96_series_matrix.txt.gz": createMatrixFile(
    "GPL96",
    ["GSM1", "GSM2", "GSM3"],
    ["1_at", "2_at"],
  ),
  "series/GSE3nnn/GSE3494/matrix/GSE3494-GPL1097_series_matrix.txt.gz": createMatrixFile(
    "GPL1097",
    ["GSM4", "GSM5", "GSM6"],
    ["3_at", "4_at"],
  ),
  "series/GSEnnn/GSE7/matrix/GSE7_series_matrix.txt.gz": createSeriesMatrix({
    rows: [],
    about: [["title", "a", "b"]],
  }),
  "platforms/GPLnnn/GPL96/annot/GPL96.annot.gz": createPlatformTable("GPL96", [
    ["1_at", "ESR1"],
    ["2_at", "PGR"],
  ]),
  "platforms/GPL1nnn/GPL1097/soft/GPL1097_family.soft.gz": `${createPlatformTable("GPL1097", [
    ["3_at", "AURKA"],
    ["4_at", ""],
  ])}^SAMPLE = GSM4\n`,
};

let requests, faults;
const server = createServer(({ url }, response) => {
  const path = url.replace("/geo/", "");
  requests.push(path);
  const names = Object.keys(FILES).flatMap((file) =>
    path.endsWith("/") && file.startsWith(path) ? file.slice(path.length) : [],
  );
  if (names.length > 0)
    return response.end(names.map((name) => `<a href="${name}">${name}</a>`).join("\n"));
  if (!FILES[path]) return response.writeHead(404).end();
  const body = gzipSync(FILES[path]);
  const fault = faults.shift();
  if (fault === "busy") return response.writeHead(503).end();
  if (fault === "page") return response.end("<html>Sign in</html>");
  response.writeHead(200, { "content-length": body.length });
  if (fault === "stall") return response.write(body.subarray(0, 40));
  if (fault === "cut") return response.write(body.subarray(0, 40), () => response.destroy());
  return response.end(body);
});
await once(server.listen(0, "127.0.0.1"), "listening");
const caches = mkdtempSync(join(tmpdir(), "metafactor-geo-"));
vi.stubEnv("METAFACTOR_GEO_URL", `http://127.0.0.1:${server.address().port}/geo/`);
vi.spyOn(console, "error").mockImplementation(() => {});
beforeEach(() => {
  [requests, faults] = [[], []];
  vi.stubEnv("METAFACTOR_CACHE", mkdtempSync(join(caches, "cache-")));
});
afterAll(() => {
  server.close();
  rmSync(caches, { recursive: true });
});
const { path, succeed } = createSandbox();

it("drafts and checks an analysis of a series on two chips, and downloads it once", async () => {
  const { stderr } = await succeed("init GSE3494");
  expect(stderr).toMatch(/GEO: GSE3494-GPL96_series_matrix.txt.gz: 0.0 of 0.0 MB/);
  expect(readFileSync(path("analysis.yaml"), "utf8")).toMatch(/^ {2}GSE3494:\n {4}geo: GSE3494\n/m);

  requests = [];
  writeFileSync(path("counts.tsv"), "id\ta\tb\nA\t1.5\t2\n");
  writeFileSync(
    path("a.yaml"),
    "studies:\n  a: { expression: { geo: GSE3494 }, select: { er: 1 } }\n  b: { geo: GSE7, expression: counts.tsv }",
  );
  const { stdout } = await succeed("check a.yaml");
  expect(stdout).toMatch(/4 features × 2 samples; 3 rows kept; left out: 1 without a symbol/);
  expect(requests.filter((path) => !/GSE7|GPL1097.annot/.test(path))).toEqual([]);
});

it("downloads one platform, and only the platform table of its family file", async () => {
  const { series, platforms } = await downloadGeoSeries("GSE3494", {
    platform: "GPL1097",
    annotate: true,
  });
  expect(series).toHaveLength(1);
  expect(gunzipSync(readFileSync(platforms[0])).toString()).toMatch(
    /AURKA[^]*!platform_table_end$/,
  );
});

it("retries after a 503, a broken connection and an HTML response", async () => {
  faults = ["busy", "cut", "page"];
  const { series, platforms } = await downloadGeoSeries("GSE7", { annotate: true });
  expect(gunzipSync(readFileSync(series[0])).toString()).toMatch(/table_end\n$/);
  expect([requests.length, platforms]).toEqual([5, []]);
  expect(listFiles(process.env.METAFACTOR_CACHE)).toHaveLength(2);
});

it("caches nothing from an aborted download", async () => {
  faults = ["stall"];
  const listCachedFiles = () =>
    listFiles(process.env.METAFACTOR_CACHE).filter((name) => !name.includes("index.html"));
  const stopping = new AbortController();
  const downloading = downloadGeoSeries("GSE7", { annotate: false, signal: stopping.signal });
  await vi.waitUntil(() => listCachedFiles().length > 0, 100_000);
  stopping.abort();
  await expect(downloading).rejects.toThrow();
  expect(listCachedFiles()).toEqual([]);
});

it.each([
  ["GSE99999", {}, /GEO has no public GSE99999/],
  ["GSE3494", { platform: "GPL5" }, /no platform GPL5. Use one of GPL1097, GPL96/],
])("throws an input error for %s %j", async (accession, options, message) => {
  await expect(downloadGeoSeries(accession, options)).rejects.toMatchObject({
    code: "input",
    message: expect.stringMatching(message),
  });
});
