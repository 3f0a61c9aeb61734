import { chmodSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { HETEROGENEITY_PRIOR_SCALE, poolEstimates } from "@metafactor/inference";
import { reserveFreePorts, buildPostgresUrl, startPostgres } from "@metafactor/stack";
import * as fc from "fast-check";
import pg from "pg";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { isProgramMissing } from "../../../../../tools/test/programs";
import { createPgliteStore } from "../pglite";
import { createPostgresStore } from "../postgres";
import { createEmptyDatabase } from "../test/database";
import {
  createTestClient,
  createMetricRecord,
  createPredictionRecords,
  createFactorRecord,
  emptyProgress,
  createStudyRecord,
  createValidationRecord,
} from "../test/records";

const embedded = await createEmptyDatabase();
const databases = {
  async PGlite() {
    return { store: await createPgliteStore(embedded), database: embedded, close() {} };
  },
  async Postgres() {
    const directory = mkdtempSync(join(tmpdir(), "metafactor-queries-"));
    chmodSync(directory, 0o711);
    const options = {
      directory: join(directory, "db"),
      port: (await reserveFreePorts(1))[0],
      secret: "s",
    };
    const server = await startPostgres(options);
    await server.ready;
    const store = await createPostgresStore(buildPostgresUrl(options));
    await store.migrate();
    const database = new pg.Pool({ connectionString: buildPostgresUrl(options) });
    // `end` resolves before the sockets close, so stopping the server can still fail an idle client.
    database.on("error", () => {});
    async function close() {
      await Promise.all([store.close(), database.end()]);
      await server.stop();
      rmSync(directory, { recursive: true, force: true });
    }
    return { store, database, close };
  },
};

const getNames = (items) => items.map(({ signature }) => signature.name);
const cohorts = [..."abcd"].map((name) => createStudyRecord(name));

describe.each(isProgramMissing("postgres") ? ["PGlite"] : ["PGlite", "Postgres"])(
  "on %s",
  (kind) => {
    let opened, store, client;
    const queryRows = async (statement) => (await opened.database.query(statement)).rows;
    beforeAll(async () => {
      opened = await databases[kind]();
      ({ store } = opened);
      client = createTestClient(store);
    });
    afterAll(() => opened.close());
    afterEach(async () => {
      for (const { runId } of await store.listRuns({ limit: 100 })) await store.deleteRun(runId);
      for (const table of [
        "signature",
        "signature_vector",
        "gene",
        "study_version",
        "record_set",
        "prediction",
        "metric",
      ]) {
        expect(await queryRows(`SELECT FROM ${table}`)).toEqual([]);
      }
    });

    test("a gene is found in any case, once in each signature, by its probe with the largest absolute weight", async () => {
      const probes = {
        features: ["p1", "p2", "p3", "ENSG00000102144.15"],
        symbols: ["Pgk1", "CA9", "PGK1", null],
        weights: [0.5, 4, -1, 0.1],
        probabilities: [0.6, 1, 0.9, 1],
      };
      const protective = createFactorRecord(
        "F2",
        { PGK1: -3 },
        { validations: [createValidationRecord("a", -0.5)] },
      );
      const lists = [
        createFactorRecord("F1", {}, { loadings: probes, studies: ["b"] }),
        protective,
      ];
      await client.finish("one", cohorts, lists);
      const runId = await client.finish("two", cohorts, [
        ...lists,
        createFactorRecord("F3", { CA9: 1 }),
      ]);

      const { symbol, roles } = await client.getGene({ symbol: " pgk1 " });
      expect(symbol).toBe("PGK1");
      expect(roles).toMatchObject([
        { signature: { name: "F2", runId }, strength: 1, direction: "down", prognosis: "worse" },
        {
          signature: { name: "F1", studies: ["b"], geneCount: 3 },
          loading: { feature: "p3", weight: -1, probability: 0.9 },
          featureCount: 2,
          strength: 0.25,
          rank: 2,
          direction: "mixed",
          prognosis: "",
        },
      ]);
      const countRoles = async (request) => (await client.getGene(request)).roles.length;
      expect(await countRoles({ symbol: "ensg00000102144" })).toBe(1);
      expect(await countRoles({ symbol, minProbability: 0.95 })).toBe(1);
      expect(await countRoles({ symbol, kind: "signature" })).toBe(0);
    });

    test("similarity is the cosine, whatever the sign, and follows additions and deletions", async () => {
      const first = await client.finish(
        "one",
        [],
        [createFactorRecord("F1", { A: 3, B: 4 }), createFactorRecord("F2", { Z: 1 })],
      );
      expect((await client.findSimilar({ signature: "F1" })).matches).toEqual([]);
      await client.finish(
        "two",
        [],
        [
          createFactorRecord("flipped", { A: -6, B: -8 }),
          createFactorRecord("part", { B: 1, C: 1 }),
        ],
      );
      expect((await client.findSimilar({ signature: "F1" })).matches).toMatchObject([
        {
          signature: { name: "flipped" },
          similarity: 1,
          direction: "opposite",
          topGenes: ["B", "A"],
        },
        {
          similarity: expect.closeTo(0.8 * Math.SQRT1_2, 5),
          direction: "same",
          sharedGeneCount: 1,
        },
      ]);

      await store.deleteRun(first);
      const listed = await client.findSimilar({ genes: ["c", "b", "B", "z"] });
      expect(listed.unknownGenes).toEqual(["Z"]);
      expect(listed.matches).toMatchObject([
        {
          signature: { name: "part" },
          similarity: expect.closeTo(2 / Math.sqrt(6), 5),
          direction: "",
        },
        { signature: { name: "flipped" }, similarity: expect.closeTo(0.8 / Math.sqrt(3), 5) },
      ]);
      const weighted = await client.findSimilar({ genes: ["A", "new"], weights: [1e300, 1e300] });
      expect(weighted.matches[0].similarity).toBeCloseTo(0.6 * Math.SQRT1_2, 5);
    });

    test("an unweighted list ranks a long signature in which it has large weights above a short one in which it has small weights", async () => {
      const createFillerGenes = (geneCount, weight) =>
        Object.fromEntries(Array.from({ length: geneCount }, (_, index) => [`G${index}`, weight]));
      const lists = [
        createFactorRecord("long", { A: 2, B: -2, C: 2, ...createFillerGenes(300, 0.1) }),
        createFactorRecord("short", { A: 0.1, ...createFillerGenes(10, 1) }),
      ];
      await client.finish("one", [], lists);
      const { matches } = await client.findSimilar({ genes: ["A", "B", "C"] });
      expect(getNames(matches)).toEqual(["long", "short"]);
    });

    test("getRun returns all problems, and the files of a run without records", async () => {
      const problems = [..."abcde"].map((message) => ({ message }));
      await store.failRun(await client.start("failed"), { code: "input", problems });
      expect((await client.getRun({ run: "failed" })).status.failure.problems).toEqual(problems);

      const resultJson = JSON.stringify({ files: [{ path: "a.tsv", content: { blob: "b" } }] });
      await store.finishRun(await client.start("early"), { resultJson, progress: emptyProgress });
      expect(await client.getRun({ run: "early" })).toMatchObject({
        files: [{ path: "a.tsv" }],
      });
    });

    test("outcomes are pooled over independent studies, each of which counts once", async () => {
      const list = (...validations) => [
        createFactorRecord("F1", { A: 1 }, { studies: ["a"], validations }),
      ];
      const first = await client.finish(
        "one",
        cohorts,
        list(createValidationRecord("a", 2), createValidationRecord("b", 0.9)),
      );
      const later = [
        createStudyRecord("a"),
        createStudyRecord("b", { content: 2 }),
        createStudyRecord("c"),
        createStudyRecord("d"),
        createStudyRecord("part of a", { files: ["a"], samples: ["b"] }),
        createStudyRecord("rest of a", { files: ["a"], samples: ["z"] }),
        createStudyRecord("part of c", { files: ["c"] }),
      ];
      const results = [
        createValidationRecord("b", 0.1),
        createValidationRecord("c", 0.6),
        createValidationRecord("d", NaN),
        createValidationRecord("part of a", 2),
        createValidationRecord("rest of a", 0.35),
        createValidationRecord("part of c", 2, { sampleCount: 50 }),
      ];
      const second = await client.finish("two", later, list(...results));
      const third = await client.finish("three", later, list(createValidationRecord("c", 0.6)));

      const { outcomes, pooled } = await client.getOutcome({ signature: "F1" });
      expect(outcomes.map(({ study, role, counted }) => `${study}: ${role} ${counted}`)).toEqual([
        "a: training false",
        "b: independent true",
        "b: independent false",
        "c: independent true",
        "d: independent false",
        "part of a: training false",
        "part of c: independent false",
        "rest of a: independent true",
      ]);
      // Q = 12.5 on 2 degrees of freedom.
      const estimates = [0.1, 0.35, 0.6].map((value) => ({ value, standardError: 0.1 }));
      const { standardError } = poolEstimates(estimates, HETEROGENEITY_PRIOR_SCALE.logHazardRatio);
      expect(pooled).toMatchObject({
        studyCount: 3,
        patientCount: 300,
        heterogeneity: expect.closeTo(0.84, 9),
        hazardRatio: {
          ratio: expect.closeTo(Math.exp(0.35), 9),
          standardError: expect.closeTo(standardError, 9),
        },
      });
      expect((await client.findReplicating({})).replications).toMatchObject([
        { prognosis: "worse", supporting: ["c", "rest of a"], opposing: [] },
      ]);

      for (const id of [second, third]) await store.deleteRun(id);
      expect(await client.getOutcome({ signature: "F1" })).toMatchObject({
        signature: { runId: first },
        pooled: { studyCount: 1, hazardRatio: { ratio: expect.closeTo(Math.exp(0.9), 9) } },
      });
      expect((await client.findReplicating({})).replications).toEqual([]);
    });

    test("pools the odds ratios of binary outcomes, unless a hazard ratio counts", async () => {
      const responses = ["a", "b"].map((study) =>
        createValidationRecord(study, 0.5, {
          logHazardRatio: NaN,
          logOddsRatio: 0.5,
          outcomeType: "response",
        }),
      );
      const createRecords = (validations) => [createFactorRecord("F1", { A: 1 }, { validations })];
      await client.finish("responses", cohorts, createRecords(responses));
      const oddsRatio = { ratio: expect.closeTo(Math.exp(0.5), 9) };
      const binary = await client.getOutcome({ signature: "F1" });
      expect(binary.outcomes).toMatchObject(Array(2).fill({ outcomeType: "response", oddsRatio }));
      expect(binary.pooled).toMatchObject({ studyCount: 2, oddsRatio });
      expect(binary.pooled.hazardRatio).toBeUndefined();
      expect((await client.findReplicating({})).replications).toMatchObject([
        { prognosis: "worse", supporting: ["a", "b"] },
      ]);

      await client.finish("survival", cohorts, createRecords([createValidationRecord("c", 0.2)]));
      const { pooled } = await client.getOutcome({ signature: "F1" });
      expect(pooled.hazardRatio.ratio).toBeCloseTo(Math.exp(0.2), 9);
      expect(pooled.oddsRatio).toBeUndefined();
      expect(
        await queryRows("SELECT standing, log_odds_ratio FROM v_outcome ORDER BY study"),
      ).toEqual([
        ...Array(2).fill({ standing: "other-scale", log_odds_ratio: 0.5 }),
        { standing: "counted", log_odds_ratio: null },
      ]);
    });

    test("a factor that was unstable or unconverged has its cautions in queries and views", async () => {
      const cautions = ["unstable", "unconverged"];
      const lists = [
        createFactorRecord("F1", { A: 1 }),
        createFactorRecord("F2", { B: 2, A: 1 }, { cautions }),
      ];
      await client.finish("one", cohorts, lists);
      const { roles } = await client.getGene({ symbol: "A" });
      expect(roles.map(({ signature }) => signature.cautions)).toEqual([[], cautions]);
      expect(await queryRows("SELECT cautions FROM v_signature ORDER BY signature")).toEqual([
        { cautions: [] },
        { cautions },
      ]);
    });

    test("replication requires a consistent direction of effect", async () => {
      const withResults = (name, values, overrides = {}) =>
        createFactorRecord(
          name,
          { A: 1 },
          {
            validations: values.map((x, index) =>
              createValidationRecord("abcd"[index], x, overrides),
            ),
            ...overrides,
          },
        );
      await client.finish("one", cohorts, [
        withResults("split", [0.5, 0.5, -0.4, -0.4]),
        withResults("protective", [-0.5, -0.5, 0.3, 0.1]),
        withResults("held out", [0.3, 0.3, 0.3], { studies: ["a", "b", "c"], heldOut: true }),
        withResults("trained", [0.3, 0.3, 0.3], { studies: ["a", "b"] }),
      ]);
      expect((await client.findReplicating({})).replications).toMatchObject([
        { signature: { name: "held out" } },
        { prognosis: "better", supporting: ["a", "b"], opposing: ["c"], pooled: { studyCount: 4 } },
      ]);
      expect(getNames((await client.findReplicating({ minStudies: 3 })).replications)).toEqual([
        "held out",
      ]);
    });

    test("concatenated pages equal the full list, including ties", async () => {
      const validations = [createValidationRecord("a", 0.5), createValidationRecord("b", 0.5)];
      for (const content of [1, 2, 3]) {
        const lists = [1, 2].map((index) =>
          createFactorRecord(`F${content}${index}`, { A: 1, B: index }, { validations }),
        );
        await client.finish(
          "run",
          [createStudyRecord("a", { content }), createStudyRecord("b")],
          lists,
        );
      }
      for (const [name, key, request, length] of [
        ["listStudies", "studies", { allVersions: true }, 4],
        ["findRuns", "runs", { study: "a", state: "finished" }, 3],
        ["listSignatures", "signatures", { study: "b", kind: "factor" }, 6],
        ["getGene", "roles", { symbol: "A" }, 6],
        ["findSimilar", "matches", { genes: ["A"], weights: [1] }, 6],
        ["findReplicating", "replications", {}, 6],
      ]) {
        const items = [];
        let pageToken = "";
        do {
          const page = await client[name]({ ...request, pageSize: 2, pageToken });
          items.push(...page[key]);
          pageToken = page.nextPageToken;
        } while (pageToken);
        expect(items).toHaveLength(length);
        expect(items).toEqual((await client[name](request))[key]);
        await expect(client[name]({ ...request, pageToken: "W3t9XQ" })).rejects.toThrow(
          /page token/,
        );
      }
    });

    test("names, id prefixes and versions resolve to one row, or throw an input or not-found error", async () => {
      const id = (digit) => `abcd${digit}000-0000-4000-8000-000000000000`;
      await client.finish("x/y", [createStudyRecord("a")], [createFactorRecord("F1", { A: 1 })], {
        id: id(1),
      });
      await client.finish(
        "z",
        [createStudyRecord("a", { content: 2 })],
        [createFactorRecord("F1", { A: 2 })],
        { id: id(2) },
      );
      await client.start("z");

      expect((await client.getRun({ run: "z" })).status.runId).toBe(id(2));
      const { signatures, studies } = await client.getRun({ run: "ABCD1" });
      for (const signature of ["x/y/F1", "abcd1/F1", signatures[0].id.slice(0, 5)]) {
        expect((await client.getSignature({ signature })).signature).toEqual(signatures[0]);
      }
      const { study: latest, versions, definitionJson } = await client.getStudy({ study: "a" });
      expect([versions, definitionJson]).toEqual([[latest, studies[0]], '{"of":"a"}']);
      const versionedName = `a@${studies[0].version.slice(0, 4)}`;
      expect((await client.getStudy({ study: versionedName })).study).toMatchObject({
        latest: false,
        runCount: 1,
      });
      expect((await client.listStudies({})).studies).toEqual([latest]);
      expect((await client.findRuns({ study: versionedName })).runs).toMatchObject([
        { signatureCount: 1 },
      ]);

      for (const [name, request, code, message] of [
        ["getRun", { run: "abcd" }, "input", /Several runs/],
        ["getRun", { run: "connection error" }, "not-found", /no run/],
        ["getOutcome", { signature: "F1" }, "input", /RUN\/NAME/],
        ["getOutcome", { signature: "z/F9" }, "not-found", /no signature/],
        ["getStudy", { study: "a@" }, "not-found", /no stored study/],
        ["getGene", {}, "input", /Name a gene/],
        ["getGene", { symbol: "A", kind: "factors" }, "input", /Choose from/],
        ["findSimilar", { genes: ["A"], weights: [NaN] }, "input", /weights/],
        ["findSimilar", { genes: ["A", "a"], weights: [1, 2] }, "input", /two weights/],
        ["findSimilar", {}, "input", /either/],
      ]) {
        await expect(client[name](request)).rejects.toMatchObject({
          code,
          message: expect.stringMatching(message),
        });
      }
    });

    describe("a study's name", () => {
      const [ORIGINAL, EDITED] = [40, 60];
      /** Each version is identified by its event count. Only the original predicts a worse outcome. */
      function runVersion(eventCount, options) {
        const validations = [createValidationRecord("a", eventCount === ORIGINAL ? 0.5 : -0.5)];
        const scores = [{ study: "a", samples: ["s"], values: [eventCount] }];
        const signature = createFactorRecord(
          "F1",
          { A: 1 },
          { validations, scores, detail: `d${eventCount}` },
        );
        const studies = [createStudyRecord("a", { content: eventCount, eventCount })];
        return client.finish("run", studies, [signature], options);
      }
      const asStored = { result: { definedStudies: [] } };

      async function expectLatest(eventCount) {
        const { study: latest, versions } = await client.getStudy({ study: "a" });
        expect(latest).toMatchObject({ eventCount, latest: true });
        expect(versions.filter((version) => version.latest)).toEqual([versions[0]]);
        expect((await client.listStudies({})).studies).toEqual([latest]);
        expect((await client.listStudies({ allVersions: true })).studies).toEqual(versions);
        expect((await client.search({ text: "a" })).studies).toEqual([latest]);
        const { pooled, outcomes, scores, detail } = await client.getSignature({ signature: "F1" });
        expect(Math.log(pooled.hazardRatio.ratio)).toBeCloseTo(
          eventCount === ORIGINAL ? 0.5 : -0.5,
        );
        expect(outcomes[0]).toMatchObject({ studyVersion: latest.version, counted: true });
        expect(scores).toMatchObject([{ values: [eventCount] }]);
        expect(detail).toBe(`d${eventCount}`);
        for (const rows of ["v_study WHERE latest", "v_outcome WHERE standing = 'counted'"]) {
          expect(await queryRows(`SELECT study_version FROM ${rows}`)).toEqual([
            { study_version: latest.version },
          ]);
        }
      }

      test("resolves to the version most recently run, also if that run shares its record set", async () => {
        for (const eventCount of [ORIGINAL, EDITED, ORIGINAL, EDITED]) {
          await runVersion(eventCount);
          await expectLatest(eventCount);
        }
      });

      test("follows the remaining runs after a deletion", async () => {
        await runVersion(ORIGINAL);
        const edited = await runVersion(EDITED);
        await store.deleteRun(await runVersion(ORIGINAL));
        await expectLatest(EDITED);
        await store.deleteRun(edited);
        await expectLatest(ORIGINAL);
      });

      test("is unchanged by a run that reads a stored version, even after the defining run is deleted", async () => {
        await runVersion(EDITED);
        const original = await runVersion(ORIGINAL);
        await runVersion(ORIGINAL, asStored);
        await runVersion(EDITED, asStored);
        await expectLatest(ORIGINAL);
        await store.deleteRun(original);
        await expectLatest(ORIGINAL);
      });

      test("follows the order of submission, and ignores a run that failed", async () => {
        const id = await client.start("run");
        await setTimeout(2); // Timestamps have a resolution of 1 ms.
        await runVersion(ORIGINAL);
        await runVersion(EDITED, { id });
        await expectLatest(ORIGINAL);
        const cancelled = await client.start("run");
        await store.failRun(cancelled, { code: "cancelled" });
        await runVersion(EDITED, { id: cancelled });
        await expectLatest(ORIGINAL);
      });

      test("has no pooled result if its latest version has no estimate", async () => {
        await runVersion(EDITED);
        const signature = createFactorRecord(
          "F1",
          { A: 1 },
          { validations: [createValidationRecord("a", NaN)] },
        );
        await client.finish("run", [createStudyRecord("a")], [signature]);
        expect((await client.getOutcome({ signature: "F1" })).pooled).toBeUndefined();
      });

      test("has its version in every response", async () => {
        const validations = [
          createValidationRecord("b", 0.5),
          createValidationRecord("c", 0.5),
          createValidationRecord("d", -0.3),
        ];
        const scores = [{ study: "b", samples: ["s"], values: [1] }];
        const signature = createFactorRecord(
          "F1",
          { A: 1 },
          { studies: ["a"], validations, scores },
        );
        await client.finish("run", cohorts, [signature]);
        const [a, b, c, d] = (await client.listStudies({})).studies.map(({ version }) => version);
        expect((await client.findRuns({})).runs).toMatchObject([{ studyVersions: [a, b, c, d] }]);
        expect(await client.getSignature({ signature: "F1" })).toMatchObject({
          signature: { studyVersions: [a] },
          scores: [{ studyVersion: b }],
        });
        expect((await client.findReplicating({})).replications).toMatchObject([
          { supportingVersions: [b, c], opposingVersions: [d] },
        ]);
        expect(
          await queryRows("SELECT source_study_versions AS versions FROM v_signature"),
        ).toEqual([{ versions: [a] }]);
      });
    });

    test("diffRuns resolves a shared name to the latest other run, and rejects identical runs", async () => {
      const runIds = [];
      for (const seed of [1, 2, 3]) {
        const result = { provenance: { seed, settings: {}, inputs: [] } };
        runIds.push(await client.finish("shared", [], [], { result }));
      }
      const unique = await client.finish("unique", [], []);
      for (const [first, second, seeds] of [
        [runIds[2], "shared", ["3", "2"]],
        [runIds[0], "shared", ["1", "3"]],
        ["shared", runIds[2], ["2", "3"]],
        ["shared", "shared", ["3", "2"]],
      ]) {
        expect((await client.diffRuns({ first, second })).differences).toEqual([
          { section: "seed", name: "seed", first: seeds[0], second: seeds[1] },
        ]);
      }
      for (const [first, second] of [
        ["unique", "unique"],
        [unique, "unique"],
        [runIds[2], runIds[2].slice(0, 8)],
      ]) {
        await expect(client.diffRuns({ first, second })).rejects.toMatchObject({
          code: "input",
          message: expect.stringContaining("compared with itself"),
        });
      }
    });

    test("getProvenance lists the settings, and diffRuns lists what differs", async () => {
      const result = (seed, sha256, anchors) => ({
        files: [{ path: "a.tsv", content: { blob: sha256 } }],
        provenance: {
          seed,
          inputs: [{ file: "a.csv", sha256 }],
          settings: { studies: [{ name: "a", log: true }], factors: { anchors } },
        },
      });
      const term = createFactorRecord("term", { T: 1 }, { kind: "signature" });
      const first = [
        term,
        createFactorRecord("F1", { A: 1, B: 1 }),
        createFactorRecord("F2", { C: 1 }),
      ];
      const second = [
        term,
        createFactorRecord("F1", { D: 1 }),
        createFactorRecord("F2", { A: -1, B: -1 }),
      ];
      await client.finish("one", cohorts, first, { result: result(1, "11", ["x"]) });
      const renamed = result(1, "22", ["y"]);
      renamed.provenance.settings.studies[0].name = "b";
      await client.finish("two", cohorts.slice(1), second, { result: renamed });

      expect(await client.getProvenance({ signature: "one/F2" })).toMatchObject({
        status: { name: "one", version: "1" },
        seed: 1,
        signature: { name: "F2" },
        settings: [
          { path: "studies.a.log", valueJson: "true" },
          { path: "factors.anchors", valueJson: '["x"]' },
        ],
      });
      const { differences, signatures } = await client.diffRuns({ first: "one", second: "two" });
      expect(differences).toEqual([
        { section: "input", name: "a.csv", first: "11", second: "22" },
        { section: "study", name: "a", first: expect.any(String) },
        { section: "setting", name: "factors.anchors", first: '["x"]', second: '["y"]' },
        { section: "setting", name: "studies.b.log", second: "true" },
        { section: "file", name: "a.tsv", first: "11", second: "22" },
      ]);
      expect(
        signatures.map((pair) => [pair.first?.name, pair.second?.name, pair.direction]),
      ).toEqual([
        ["term", "term", "same"],
        ["F1", "F2", "opposite"],
        ["F2", undefined, ""],
        [undefined, "F1", ""],
      ]);
    });

    test("doubles round-trip exactly, and special characters in names are stored literally", async () => {
      const names = [
        "NULL",
        '"',
        "\\",
        "{a,b}",
        "'); DROP TABLE run; --",
        "%",
        "é\n$1",
        "2020-01-01T00:00:00Z",
      ];
      const doubles = fc.double({ noNaN: true, noDefaultInfinity: true }).filter((x) => x !== 0);
      const weights = (await fc.sample(doubles, { seed: 1, numRuns: 200 })).sort(
        (a, b) => Math.abs(b) - Math.abs(a),
      );
      const features = weights.map((_, index) => names[index % names.length]);
      const lists = names.map((name) => ({
        ...createFactorRecord(name, {}, { studies: [name], detail: "blob" }),
        loadings: { features, symbols: features, weights },
        scores: [
          { study: name, samples: [...names, "missing"], values: [...weights.slice(0, 8), NaN] },
        ],
      }));
      await client.finish(
        "\0",
        names.map((name) => createStudyRecord(name, { columns: names })),
        lists,
      );
      for (const name of names) {
        expect(await client.getSignature({ signature: `\0/${name}` })).toMatchObject({
          signature: { name, studies: [name] },
          loadings: weights.map((weight, index) => ({ feature: features[index], weight })),
          scores: [{ study: name, samples: names, values: weights.slice(0, 8) }],
          detail: "blob",
        });
        expect(await client.search({ text: name })).toMatchObject({
          genes: [{ symbol: name.toUpperCase(), signatureCount: names.length }],
          signatures: [{ name }],
          studies: [{ name, columns: names }],
          runs: [],
        });
      }
    });

    test("records are written atomically, and runs may finish concurrently", async () => {
      const broken = client.finish("broken", cohorts, [
        createFactorRecord("F1", { A: 1 }, { studies: ["absent"] }),
      ]);
      await expect(broken).rejects.toThrow(/unlisted study/);
      expect((await client.listStudies({})).studies).toEqual([]);
      const cancelled = await client.start("late");
      await store.failRun(cancelled, { code: "cancelled" });
      await client.finish("late", cohorts, [], { id: cancelled });
      expect(await queryRows("SELECT FROM record_set")).toEqual([]);

      await Promise.all(
        cohorts.map(({ name }) =>
          client.finish(name, cohorts, [
            createFactorRecord(
              "F1",
              { A: 1 },
              { validations: [createValidationRecord(name, 0.5)] },
            ),
          ]),
        ),
      );
      expect((await client.listSignatures({})).signatures).toMatchObject([
        { pooled: { studyCount: 4 } },
      ]);
    });

    test("v_prediction and v_metric keep every digit, and have null for a non-finite number", async () => {
      const samples = ["NULL", '"\\', "{a,b}"];
      const [years, risk] = [
        [0.1 + 0.2, 5e-324, NaN],
        [-Math.PI, Infinity, Number.MAX_VALUE],
      ];
      const events = [1, 0, NaN];
      const probability = [1 / 3, 0, NaN];
      const survival = [
        { horizonYears: 2.5, values: [0.9, 2 / 3, NaN] },
        { horizonYears: 5, values: [0.8, 1 / 7, 0] },
      ];
      const estimate = { value: 1 / 3, lower: -1 / 7, upper: Math.E, heterogeneity: 1 / 11 };
      const tables = {
        predictions: [
          createPredictionRecords("a", {
            samples,
            years,
            events,
            risk: Float64Array.from(risk),
            probability,
            survival,
          }),
        ],
        metrics: [
          createMetricRecord("a", {
            ...estimate,
            subgroup: "ER=1",
            horizonYears: 2.5,
            referenceMethod: "NULL",
            standardError: 1 / 9,
            pValue: 1e-300,
          }),
          createMetricRecord("(pooled)", { value: NaN }),
        ],
      };
      const firstRunId = await client.finish("one", cohorts, [], tables);
      const runId = await client.finish("two", cohorts, [], tables);
      expect(await queryRows("SELECT FROM v_metric")).toHaveLength(4);
      await store.deleteRun(firstRunId);

      const { version } = (await client.getStudy({ study: "a" })).study;
      const key = {
        run_id: runId,
        method: "cox",
        resampling: "held-out",
        study: "a",
        study_version: version,
      };
      expect(await queryRows("SELECT * FROM v_prediction ORDER BY years DESC NULLS LAST")).toEqual([
        {
          ...key,
          sample: samples[0],
          years: years[0],
          event: 1,
          risk: risk[0],
          probability: 1 / 3,
        },
        { ...key, sample: samples[1], years: years[1], event: 0, risk: null, probability: 0 },
        { ...key, sample: samples[2], years: null, event: null, risk: risk[2], probability: null },
      ]);
      const survivalRows = survival.flatMap(({ horizonYears, values }) =>
        values.map((value, index) => ({
          ...key,
          sample: samples[index],
          horizon_years: horizonYears,
          survival: Number.isNaN(value) ? null : value,
        })),
      );
      expect(
        await queryRows(
          "SELECT * FROM v_survival ORDER BY horizon_years, survival DESC NULLS LAST",
        ),
      ).toEqual(survivalRows);
      const [studyRow, pooledRow] = await queryRows(
        "SELECT * FROM v_metric ORDER BY study_version",
      );
      expect(studyRow).toEqual({
        ...key,
        ...estimate,
        subgroup: "ER=1",
        horizon_years: 2.5,
        metric: "concordance",
        reference_method: "NULL",
        standard_error: 1 / 9,
        p_value: 1e-300,
        patients: 100,
        events: 40,
      });
      expect(pooledRow).toMatchObject({
        study: "(pooled)",
        study_version: null,
        subgroup: null,
        value: null,
        lower: null,
      });
    });

    test("v_metric has all of 30,000 rows, each with its own method and study", async () => {
      const metrics = Array.from({ length: 30_000 }, (_, index) =>
        createMetricRecord("abcd"[index % 4], { method: String(index % 51), value: index }),
      );
      await client.finish("one", cohorts, [], { metrics });
      expect(await queryRows("SELECT method, study, value FROM v_metric ORDER BY value")).toEqual(
        metrics.map(({ method, study, value }) => ({ method, study, value })),
      );
    });

    test("the views have the documented columns, and the documented examples run", async () => {
      const overrides = {
        studies: ["a"],
        validations: [
          createValidationRecord("a", 0.2),
          createValidationRecord("b", 0.5),
          createValidationRecord("c", 0.5),
        ],
        scores: [{ study: "b", samples: ["s1", "s2"], values: [0.25, -1] }],
      };
      await client.finish(
        "hypoxia",
        cohorts,
        [createFactorRecord("F1", { PGK1: 2, CA9: 4 }, overrides)],
        {
          predictions: [
            createPredictionRecords("b", { survival: [{ horizonYears: 5, values: [0.5] }] }),
          ],
          metrics: [
            createMetricRecord("b"),
            createMetricRecord("(pooled)", { value: 0.7 }),
            createMetricRecord("(pooled)", { referenceMethod: "ridge" }),
            createMetricRecord("(pooled)", { horizonYears: 5 }),
            createMetricRecord("(pooled)", { subgroup: "ER=1" }),
          ],
        },
      );
      const page = readFileSync(join(import.meta.dirname, "../../../../../docs/sql.md"), "utf8");
      const views = await queryRows(`
      SELECT table_name::text AS view, array_agg(column_name::text) AS columns
      FROM information_schema.columns WHERE starts_with(table_name, 'v_') GROUP BY 1`);
      expect(views).toHaveLength(11);
      const grantedViews = /GRANT SELECT ON ([^;]*) TO/.exec(page)[1].split(/,\s+/);
      expect(grantedViews.sort()).toEqual(views.map(({ view }) => view).sort());
      for (const { view, columns } of views) {
        const line = page.split("\n").find((line) => line.startsWith(`| \`${view}\``));
        for (const column of columns) expect(line).toContain(`\`${column}\``);
        expect((await queryRows(`SELECT FROM ${view}`)).length).toBeGreaterThan(0);
      }
      const [gene, outcome, scores, concordances, predictions] = await Promise.all(
        [...page.matchAll(/```sql\n(--[^`]*)```/g)].map(([, statement]) => queryRows(statement)),
      );
      expect(gene).toMatchObject([{ signature: "F1", weight: 2, strength: 0.5, rank: 2 }]);
      expect(outcome.map(({ study }) => study)).toEqual(["b", "c"]);
      expect(scores).toEqual([
        { study: "b", sample: "s1", score: 0.25 },
        { study: "b", sample: "s2", score: -1 },
      ]);
      expect(concordances).toMatchObject([{ run: "hypoxia", method: "cox", value: 0.7 }]);
      expect(predictions).toMatchObject([
        { sample: "s1", years: 1.5, event: 1, risk: 0.25 },
        { sample: "s2", years: 4, event: 0, risk: -1 },
      ]);
    });
  },
);
