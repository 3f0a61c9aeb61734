import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import {
  apiService,
  createAuthorizer,
  createFailureResponse,
  projectionService,
  createQueryClient,
  queryService,
  readScoringRequest,
  serveApi,
  workerService,
} from "@metafactor/api";
import { createFileBlobStore, saveValue } from "@metafactor/blobs";
import { createInputError, MetafactorError } from "@metafactor/errors";
import { Validator } from "@seriousme/openapi-schema-validator";
import * as fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { listenHttp } from "./listen-http";

const directory = mkdtempSync(join(tmpdir(), "metafactor-http-"));
const blobs = createFileBlobStore({ directory, scratch: directory, durable: false });
const services = [apiService, queryService, projectionService, workerService];
const tokens = { read: ["r"], write: ["w"], worker: ["k"] };
const calls = [];
let listener, files, watchSignal;

const responses = {
  getGene: () => ({ symbol: "PGK1", roles: [{ loading: { feature: "f", weight: NaN }, rank: 1 }] }),
  getRun: () => ({ status: { state: "finished" }, files, headlinesJson: '{"mean":0.5}' }),
  getStudy: ({ study }) => {
    throw study === "fault"
      ? new Error("A fault.")
      : new MetafactorError(study, [{ message: "No." }]);
  },
};
const api = {
  blobs,
  queries: createQueryClient(
    async (name, request) => (calls.push(request), responses[name]?.(request) ?? {}),
  ),
  submit: async (submission) => void calls.push(submission),
  deleteUnused: async () => ({ tasks: 0, blobs: 1, bytes: 2 ** 40 }),
  result: () =>
    Promise.reject(createInputError({ message: "Not a number.", file: "a.tsv", column: 2 })),
  async *watch(runId, signal) {
    if (runId === "absent") throw new MetafactorError("not-found", [{ message: "No run." }]);
    watchSignal = signal;
    yield { stages: [], computed: 1, reused: 0 };
    if (runId === "endless")
      await new Promise((resolve) => signal.addEventListener("abort", resolve));
    throw new MetafactorError("unavailable", [{ message: "Gone." }]);
  },
};

beforeAll(async () => {
  const report = await saveValue(blobs, Buffer.from("<script>alert(1)</script>"));
  files = [{ path: "a b/report.html", blob: report.blob }];
  mkdirSync(join(directory, "web/assets"), { recursive: true });
  writeFileSync(join(directory, "web/index.html"), "explorer");
  writeFileSync(join(directory, "private.txt"), "private");
  listener = await listenHttp(
    { host: "127.0.0.1", port: 0 },
    {
      version: "1",
      blobs,
      anyHost: false,
      explorer: pathToFileURL(join(directory, "web/")),
      getAuthorizationError: createAuthorizer(tokens, services.flatMap(Object.values)),
      serve(server, handlers) {
        serveApi(server, handlers, api);
        server.addService(workerService, {});
        server.addService(projectionService, {
          score: handlers.wrapClientStream((messages) =>
            readScoringRequest(messages).then(
              ({ expression }) => ({ scored: { risk: [expression.bytes.length] } }),
              createFailureResponse,
            ),
          ),
        });
      },
    },
  );
});
afterAll(async () => {
  await listener.close(0);
  rmSync(directory, { recursive: true });
});

function send(path, { token = "w", json, headers, ...rest } = {}) {
  return fetch(`http://127.0.0.1:${listener.port}/api/v1/${path}`, {
    ...(json !== undefined && { method: "POST", body: JSON.stringify(json) }),
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers },
    ...rest,
  });
}
const getStatus = async (...call) => (await send(...call)).status;
const getBody = async (...call) => (await send(...call)).json();

/** Sends a GET without `fetch`, which would normalize the path and the Host header. */
const getRawStatus = (path, headers) =>
  new Promise((resolve) =>
    get({ host: "127.0.0.1", port: listener.port, path, headers }, (response) =>
      resolve(response.resume().statusCode),
    ),
  );

describe("JSON", () => {
  it("has every field, with null for absent values and NaN", async () => {
    const { roles, nextPageToken } = await getBody("GetGene?symbol=pgk1");
    expect(nextPageToken).toBe("");
    expect(roles[0]).toMatchObject({ rank: 1, strength: 0, pooled: null });
    expect(roles[0].loading).toEqual({
      feature: "f",
      symbol: null,
      weight: null,
      probability: null,
    });
    expect((await getBody("DeleteUnused", { json: {} })).freed.bytes).toBe(2 ** 40);
  });

  it("is inlined in requests and responses where the proto has a JSON string field", async () => {
    expect((await getBody("GetRun?run=a")).headlines).toEqual({ mean: 0.5 });
    await send("Submit", { json: { runId: "a", workflow: "b", input: { seed: 1 } } });
    expect(calls.at(-1)).toEqual({ runId: "a", workflow: "b", input: { seed: 1 } });
  });

  it("decodes the same request from GET and POST", async () => {
    const text = fc.string({ unit: "grapheme", minLength: 1 });
    const weights = fc.array(fc.double({ min: 1e-300, max: 1e300, noNaN: true }));
    const property = fc.asyncProperty(fc.array(text), weights, async (genes, weights) => {
      const pairs = [
        ...genes.map((gene) => ["genes", gene]),
        ...weights.map((weight) => ["weights", weight]),
      ];
      await send(`FindSimilar?${new URLSearchParams([...pairs, ["page_size", 3]])}`);
      await send("FindSimilar", { json: { genes, weights, pageSize: 3 } });
      for (const call of calls.slice(-2))
        expect(call).toMatchObject({ genes, weights, pageSize: 3 });
    });
    await fc.assert(property, { seed: 1, numRuns: 20 });
  });

  it("accepts R's booleans, scalars for lists, and missing numbers", async () => {
    await send("ListStudies?allVersions=TRUE");
    expect(calls.at(-1).allVersions).toBe(true);
    await send("FindSimilar", { json: { genes: "PGK1", weights: null } });
    expect(calls.at(-1)).toMatchObject({ genes: ["PGK1"], weights: [] });
    await send("FindSimilar", { json: { weights: [1, null, "NA"] } });
    expect(calls.at(-1).weights).toEqual([1, NaN, NaN]);
  });
});

describe("errors", () => {
  const post = (body, type = "application/json") => ({
    method: "POST",
    body,
    headers: { "content-type": type },
  });
  it.each([
    ["GetGene?gene=A", {}, 400, /no field "gene".*symbol/],
    ["GetGene?pageSize=-1", {}, 400, /pageSize: out of range/],
    ["GetGene?symbol=A&symbol=B", {}, 400, /more than once/],
    ["GetGene?symbol=A", { json: {} }, 400, /in the body/],
    ["GetGene", { json: { symbol: 1 } }, 400, /symbol: expected string/],
    ["GetGene", { json: [] }, 400, /must be a JSON object/],
    ["GetGene", post('{"__proto__": {}}'), 400, /no field/],
    ["GetGene", post("{"), 400, /not JSON/],
    ["GetGene", post("{}", "text/plain"), 415, /application\/json/],
    ["GetResult?runId=a", {}, 400, /a.tsv, column 2: Not a number/],
    ["Score", { json: {} }, 400, /takes `model`/],
    ["GetStudy?study=not-found", {}, 404, /No\./],
    ["GetStudy?study=cancelled", {}, 409, /No\./],
    ["GetStudy?study=unavailable", {}, 503, /No\./],
    ["GetStudy?study=fault", {}, 500, /^A fault\.$/],
    ["Watch?runId=absent", {}, 404, /No run/],
    ["Cancel?runId=a", {}, 405, /takes POST/],
    ["BeginTask", { json: {}, token: "k" }, 404, /no route for this URL/],
    ["values/x", {}, 400, /not the hash/],
    ["runs/a/files/absent.tsv", {}, 404, /no file "absent.tsv"/],
  ])("%s %j gives %i", async (path, options, expected, message) => {
    const response = await send(path, options);
    const { error } = await response.json();
    expect([response.status, error.message]).toEqual([expected, expect.stringMatching(message)]);
    expect(Object.keys(error)).toEqual(["code", "message", "problems"]);
  });

  it("rejects a message over 16 MiB, with or without Content-Length", async () => {
    const large = Buffer.alloc(17 * 1024 * 1024, " ");
    expect(await getStatus("GetGene", post(large))).toBe(413);
    expect(
      await getStatus("GetGene", { ...post(new Blob([large]).stream()), duplex: "half" }),
    ).toBe(413);
  });
});

describe("streams", () => {
  it("sends each message immediately, and aborts when the client disconnects", async () => {
    const reader = (await send("Watch?runId=endless")).body.getReader();
    expect(JSON.parse(Buffer.from((await reader.read()).value))).toMatchObject({ computed: 1 });
    expect(watchSignal.aborted).toBe(false);
    await reader.cancel();
    await vi.waitUntil(() => watchSignal.aborted, { timeout: 60_000 });
  });

  it("ends with an error line if the stream fails", async () => {
    const lines = (await (await send("Watch?runId=a")).text()).trim().split("\n");
    expect(lines.map((line) => JSON.parse(line).error?.code)).toEqual([undefined, "unavailable"]);
  });

  it("accepts one message per line, with a total above the message size limit", async () => {
    const piece = { expression: { content: Buffer.alloc(3_000_000).toString("base64") } };
    const lines = [{ model: { name: "m" } }, ...Array(5).fill(piece)].map((message) =>
      JSON.stringify(message),
    );
    const headers = { "content-type": "application/x-ndjson" };
    const { scored } = await getBody("Score", {
      method: "POST",
      body: lines.join("\r\n"),
      headers,
    });
    expect(scored.risk).toEqual([15_000_000]);
  });
});

describe("access", () => {
  it("requires the same roles as gRPC for every method", async () => {
    for (const { path, roles } of services.slice(0, -1).flatMap(Object.values)) {
      const getStatusWithToken = (token) =>
        getStatus(path.split("/").at(-1), { token, json: { noSuchField: 1 } });
      expect([await getStatusWithToken(""), await getStatusWithToken("unknown")]).toEqual([
        401, 401,
      ]);
      for (const [role, [token]] of Object.entries(tokens)) {
        expect(await getStatusWithToken(token), `${path} as ${role}`).toBe(
          roles.includes(role) ? 400 : 403,
        );
      }
    }
  });

  it("requires a token except for the explorer's static files", async () => {
    for (const path of [
      "openapi.json",
      `values/${files[0].blob}`,
      "runs/a/files/a b/report.html",
    ]) {
      expect([await getStatus(path, { token: "" }), await getStatus(path, { token: "r" })]).toEqual(
        [401, 200],
      );
    }
    expect(await getBody("access", { token: "" })).toEqual({ read: false, write: false });
    expect(await getBody("access", { token: "r" })).toEqual({ read: true, write: false });
    expect([await getRawStatus("/genes/PGK1"), await getRawStatus("/assets/absent.js")]).toEqual([
      200, 404,
    ]);
    expect(await getRawStatus("/assets/..%2f..%2fprivate.txt")).toBe(404);
  });

  it("rejects cross-origin requests and non-loopback hosts", async () => {
    const host = `127.0.0.1:${listener.port}`;
    const getStatusWithHeaders = (headers) =>
      getRawStatus("/api/v1/ListStudies", { authorization: "Bearer w", ...headers });
    expect(await getStatusWithHeaders({ origin: `http://${host}` })).toBe(200);
    expect(await getStatusWithHeaders({ host: "localhost:9" })).toBe(200);
    for (const headers of [
      { origin: "http://127.0.0.1:1" },
      { origin: "null" },
      { "sec-fetch-site": "same-site" },
      { "sec-fetch-site": "cross-site" },
      { host: "127.0.0.1.example", "sec-fetch-site": "same-origin" },
    ]) {
      expect(await getStatusWithHeaders(headers)).toBe(403);
    }
    const { headers } = await send("ListStudies", { method: "OPTIONS" });
    expect([...headers.keys()].filter((name) => name.startsWith("access-control"))).toEqual([]);
  });

  it("serves a stored file only as a sandboxed attachment", async () => {
    const response = await send("runs/a/files/a%20b%2Freport.html");
    expect(await response.text()).toBe("<script>alert(1)</script>");
    expect(Object.fromEntries(response.headers)).toMatchObject({
      "content-type": "application/octet-stream",
      "content-disposition": 'attachment; filename="report.html"',
      "content-security-policy": expect.stringMatching(/^default-src 'none'.*; sandbox$/),
      "x-content-type-options": "nosniff",
      "cache-control": "no-store",
    });
  });
});

describe("the OpenAPI description", () => {
  it("is valid, and has each method with the contract's comments", async () => {
    const description = await getBody("openapi.json");
    expect(await new Validator().validate(structuredClone(description))).toEqual({ valid: true });
    for (const { path } of services.slice(0, -1).flatMap(Object.values)) {
      expect(description.paths[`/${path.split("/").at(-1)}`].post).toBeDefined();
    }
    const { get } = description.paths["/GetGene"];
    expect(get.description).toContain("involve a gene");
    expect(get.parameters[0]).toMatchObject({
      name: "symbol",
      description: expect.stringMatching(/any case/),
    });
    expect(description.paths["/Cancel"].get).toBeUndefined();
  });

  it("matches the actual responses", async () => {
    const { schemas } = (await getBody("openapi.json")).components;
    const $defs = JSON.parse(
      JSON.stringify(schemas).replaceAll("#/components/schemas/", "#/$defs/"),
    );
    for (const name of ["GetGene", "GetRun", "GetSignature", "GetProvenance", "DiffRuns"]) {
      const response = await getBody(name);
      const schema = z.fromJSONSchema({ ...$defs[`${name}Response`], $defs });
      expect(schema.safeParse(response).error).toBeUndefined();
      expect(Object.keys(response)).toEqual(Object.keys($defs[`${name}Response`].properties));
    }
  });
});
