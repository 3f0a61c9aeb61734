import { execFile, execFileSync } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:https";
import { join } from "node:path";
import { findExecutable, reserveFreePorts, startNats } from "@metafactor/stack";
import { createS3BlobStore } from "@metafactor/blobs";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startServers, waitUntil } from "../../../../tools/test/deployment";
import { isProgramMissing } from "../../../../tools/test/programs";
import { startS3 } from "../../../../tools/test/s3";
import { buildServices } from "./test/app";

describe.skipIf(isProgramMissing("postgres", "nats-server", "openssl"))("a gateway", () => {
  const services = buildServices();
  let servers, cert, key, address, secure;
  const getTlsOptions = () => ({ authority: readFileSync(cert, "utf8") });

  beforeAll(async () => {
    servers = await startServers(services);
    [cert, key] = ["cert.pem", "key.pem"].map((name) => join(servers.directory, name));
    const args = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost";
    const names = ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"];
    execFileSync("openssl", [...args.split(" "), ...names, "-keyout", key, "-out", cert], {
      stdio: "ignore",
    });

    const [port] = await reserveFreePorts(1);
    await servers.keep(
      startNats(
        { directory: join(servers.directory, "secure-nats"), port },
        {
          authorization: { user: "metafactor", password: "a password for NATS" },
          tls: { cert_file: cert, key_file: key, ca_file: cert, verify: true },
        },
      ),
    );
    secure = {
      NATS_URL: `tls://localhost:${port}`,
      NATS_TOKEN: undefined,
      NATS_USER: "metafactor",
      NATS_PASSWORD: "a password for NATS",
      NATS_CA_FILE: cert,
      NATS_CERT_FILE: cert,
      NATS_KEY_FILE: key,
    };
    await servers.startGateway(0, { ...secure, TLS_CERT_FILE: cert, TLS_KEY_FILE: key });
    address = servers.addresses[0].replace("127.0.0.1", "localhost");
    await servers.startWorker("factor", {
      ...secure,
      GATEWAY: `grpcs://${address}`,
      TLS_CA_FILE: cert,
    });
  });
  afterAll(() => servers?.stop());

  test("runs a workflow over TLS, to clients and to NATS, and rejects plaintext or untrusting clients", async () => {
    const client = await servers.connect(`grpcs://${address}`, getTlsOptions());
    expect((await client.runWorkflow("total", { count: 3 })).result.total).toBe(3);
    await expect(servers.connect(`grpc://${address}`)).rejects.toThrow(/whether it uses TLS/);
    await expect(servers.connect(`grpcs://${address}`)).rejects.toThrow(
      /self.signed.*METAFACTOR_TLS_CA_FILE/,
    );
  });

  test("serves HTTP with the same certificate and tokens, for any Host header", async () => {
    const { port } = servers.logs.find(({ msg }) => msg === "Serving HTTP");
    const getStatus = async (token) => {
      const headers = { host: "explorer.example", authorization: `Bearer ${token}` };
      const target = { host: "127.0.0.1", servername: "localhost", port, path: "/api/v1/FindRuns" };
      const [response] = await once(
        get({ ...target, headers, ca: getTlsOptions().authority }),
        "response",
      );
      return response.resume().statusCode;
    };
    const { read, worker } = servers.tokens;
    expect(await Promise.all([read, worker, ""].map(getStatus))).toEqual([200, 403, 401]);
  });

  test("allows each token only the calls of its role", async () => {
    const calls = {
      list: (api) => api.listRuns(),
      download: (api) => api.blobs.has("0".repeat(64)),
      upload: (api, client) => client.save(randomBytes(8)),
      submit: (api) => api.submit({ runId: randomUUID(), workflow: "total", input: { count: 1 } }),
      cancel: (api) => api.cancel(randomUUID()),
      delete: (api) => api.deleteRun(randomUUID()),
      sweep: (api) => api.deleteUnused(),
    };
    const allowed = {};
    for (const [role, token] of Object.entries(servers.tokens)) {
      const client = await servers.connect(`grpcs://${address}`, { ...getTlsOptions(), token });
      allowed[role] = [];
      for (const [name, call] of Object.entries(calls)) {
        const error = await client.withApi((api) => call(api, client)).catch((error) => error);
        if (!/token does not allow/.test(error?.message)) allowed[role].push(name);
      }
    }
    expect(allowed).toEqual({
      read: ["list", "download"],
      write: Object.keys(calls),
      worker: ["download", "upload"],
    });
    for (const token of [undefined, randomUUID()]) {
      const connecting = servers.connect(`grpcs://${address}`, { ...getTlsOptions(), token });
      await expect(connecting).rejects.toMatchObject({
        code: "input",
        message: expect.stringMatching(/token/),
      });
    }
  });

  test("or a worker that is misconfigured logs the cause, and exits with status 2", async () => {
    const gateway = servers.gatewaySettings(1);
    const withDatabaseUrl = (edit) => ({ ...gateway, DATABASE_URL: edit(gateway.DATABASE_URL) });
    const worker = { ...servers.workerSettings, GATEWAY: `grpcs://${address}`, TLS_CA_FILE: cert };
    for (const [name, settings, problem] of [
      ["gateway", { ...gateway, DATABASE_URL: undefined }, /METAFACTOR_DATABASE_URL/],
      ["gateway", withDatabaseUrl((url) => url.replace(/:[\w-]+@/, ":wrong@")), /password auth/],
      ["gateway", withDatabaseUrl((url) => `${url}?sslmode=verify-full`), /does not support SSL/],
      ["gateway", withDatabaseUrl((url) => `${url}?sslrootcert=absent.pem`), /ENOENT.*absent.pem/],
      ["gateway", { ...gateway, NATS_TOKEN: "wrong" }, /NATS.*Authorization/],
      ["factor", { ...worker, TOKEN: servers.tokens.write }, /write token does not allow/],
    ]) {
      const { ended, child, logs } = servers.spawn(name, settings);
      await ended;
      expect([child.exitCode, logs.at(-1).problem]).toEqual([2, expect.stringMatching(problem)]);
    }
  });

  describe.skipIf(isProgramMissing("grpcurl"))("to grpcurl", () => {
    const grpcurl = (token, body, ...args) =>
      new Promise((resolve) => {
        const flags = [
          "-cacert",
          cert,
          ...(token ? ["-H", `authorization: Bearer ${token}`] : []),
          ...(body ? ["-d", JSON.stringify(body)] : []),
        ];
        const allArgs = [...flags, ...args.slice(0, -1), address, args.at(-1)];
        execFile(findExecutable("grpcurl"), allArgs, (error, stdout, stderr) =>
          resolve(error ? `refused: ${stderr}` : stdout),
        );
      });
    const getMethodName = (name) => `metafactor.v1.ApiService/${name}`;

    test("lists and serves the API", async () => {
      const { write } = servers.tokens;
      expect(await grpcurl(write, undefined, "list")).toContain("metafactor.v1.ApiService\n");
      const runId = randomUUID();
      const submission = { runId, workflow: "total", inputJson: '{"count":4}' };
      expect(await grpcurl(write, submission, getMethodName("Submit"))).toBe("{}\n");
      expect(await grpcurl(write, { runId }, getMethodName("Watch"))).toContain('"finished": 4');
      const { resultJson } = JSON.parse(
        await grpcurl(write, { runId }, getMethodName("GetResult")),
      );
      expect(JSON.parse(resultJson).total).toBe(6);
      const { runs } = JSON.parse(await grpcurl(write, { runId }, getMethodName("ListRuns")));
      expect(runs).toMatchObject([{ runId, state: "finished" }]);
      const broken = await grpcurl(
        write,
        { ...submission, inputJson: "{" },
        getMethodName("Submit"),
      );
      expect(broken).toMatch(/InvalidArgument\s+Message: The field input_json/);
    });

    test("rejects calls without a token, even if the client has the proto files", async () => {
      const contract = ["-import-path", "proto", "-proto", "metafactor/v1/api.proto"];
      expect(await grpcurl(undefined, undefined, "list")).toMatch(/^refused.*Unauthenticated/s);
      expect(await grpcurl(undefined, {}, ...contract, getMethodName("ListRuns"))).toMatch(
        /^refused.*Unauthenticated/s,
      );
      expect(await grpcurl(servers.tokens.read, {}, getMethodName("Submit"))).toMatch(
        /^refused.*PermissionDenied/s,
      );
    });

    test("reports its health without a token, and is unhealthy while Postgres is down", async () => {
      const check = "grpc.health.v1.Health/Check";
      const contract = [
        "-import-path",
        "node_modules/grpc-health-check/proto",
        "-proto",
        "health/v1/health.proto",
      ];
      const hasStatus = (status) => async () =>
        (await grpcurl(undefined, {}, ...contract, check)).includes(`"${status}"`);
      expect(await grpcurl(servers.tokens.read, {}, check)).toContain('"SERVING"');
      await servers.postgres.stop();
      await waitUntil(hasStatus("NOT_SERVING"));
      await servers.startPostgres();
      await waitUntil(hasStatus("SERVING"));
    });
  });

  describe.skipIf(isProgramMissing("weed"))("on S3", () => {
    test("stores, verifies and deletes matrices", async () => {
      const s3 = await startS3(join(servers.directory, "s3"));
      onTestFinished(() => s3.stop());
      await servers.query("CREATE DATABASE on_s3");
      const settings = {
        DATABASE_URL: servers.databaseUrl.replace(/postgres$/, "on_s3"),
        S3_BUCKET_URL: s3.bucket,
        S3_ACCESS_KEY_ID: s3.keys.accessKeyId,
      };
      await expect(
        servers.startGateway(1, { ...settings, S3_SECRET_ACCESS_KEY: "wrong" }),
      ).rejects.toThrow(/"problem":"[^"]*S3 failed \(403 SignatureDoesNotMatch/);
      await Promise.all([
        servers.startGateway(1, { ...settings, S3_SECRET_ACCESS_KEY: s3.keys.secretAccessKey }),
        servers.startWorker("factor", { GATEWAY: servers.addresses[1] }),
      ]);
      const client = await servers.connect(servers.addresses[1]);
      const bytes = randomBytes(6_000_000);
      const input = { file: await client.save(bytes) };
      const { runId, result } = await client.runWorkflow("reverse", input);
      expect(bytes.reverse().equals(await client.load(result))).toBe(true);

      const object = `${s3.bucket}/blobs/${result.blob}`;
      const stored = new Uint8Array(await (await s3.client.fetch(object)).arrayBuffer());
      stored[5_000_000] ^= 1;
      await s3.client.fetch(object, { method: "PUT", body: stored });
      await expect(client.load(result)).rejects.toMatchObject({ code: "corrupt" });
      const rerun = await client.runWorkflow("reverse", input);
      expect(rerun.progress.computed).toBe(1);

      const remove = (id) => client.withApi((api) => api.deleteRun(id));
      expect(await remove(runId)).toEqual({ tasks: 0, blobs: 0, bytes: 0 });
      expect(await remove(rerun.runId)).toEqual({ tasks: 1, blobs: 2, bytes: 2 * stored.length });
      expect((await s3.client.fetch(object)).status).toBe(404);

      const scratch = servers.directory;
      const store = createS3BlobStore({
        ...s3.keys,
        bucket: s3.bucket,
        prefix: "many/",
        region: "us-east-1",
        scratch,
        keysPerPage: 3,
      });
      const hashes = Array.from({ length: 7 }, () => randomBytes(32).toString("hex"));
      await Promise.all(hashes.map((hash) => store.write(hash, [Buffer.of(1)])));
      const listed = [];
      for await (const { hash, written } of store.list()) if (written > 0) listed.push(hash);
      expect(listed).toEqual(hashes.sort());
    });
  });
});
