import { randomUUID } from "node:crypto";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseAddresses } from "@metafactor/api";
import {
  reserveFreePorts,
  buildPostgresUrl,
  startNats,
  startPostgres,
  startService,
} from "@metafactor/stack";
import { openRemoteWorkspace } from "@metafactor/workspace";
import pg from "pg";
import { vi } from "vitest";

export const waitUntil = (condition) => vi.waitUntil(condition, { timeout: 100_000, interval: 20 });

/** Starts Postgres and NATS on free loopback ports. `services` is the URL of the built services. */
export async function startServers(services) {
  const directory = mkdtempSync(join(tmpdir(), "metafactor-services-"));
  chmodSync(directory, 0o711);
  const [postgresPort, natsPort, scoringPort, ...ports] = await reserveFreePorts(5);
  const tokens = { read: randomUUID(), write: randomUUID(), worker: randomUUID() };
  const postgres = {
    directory: join(directory, "postgres"),
    port: postgresPort,
    secret: randomUUID(),
  };
  const nats = { directory: join(directory, "nats"), port: natsPort, secret: randomUUID() };
  const addresses = ports.map((port) => `127.0.0.1:${port}`);
  const started = [];
  const trackProgram = async (starting) => {
    const program = await starting;
    started.unshift(program);
    await program.ready;
    return program;
  };

  const commonSettings = {
    NATS_URL: `127.0.0.1:${natsPort}`,
    NATS_TOKEN: nats.secret,
    READ_TOKENS: tokens.read,
    WRITE_TOKENS: tokens.write,
  };
  const clients = [];
  const servers = {
    directory,
    tokens,
    addresses,
    scoringAddress: `127.0.0.1:${scoringPort}`,
    databaseUrl: buildPostgresUrl(postgres),
    natsOptions: nats,
    blobPath: (hash) => join(directory, "matrices", "blobs", hash.slice(0, 2), hash),
    /** The output lines of all services. `logs` holds the JSON lines, parsed. */
    lines: [],
    logs: [],
    keep: trackProgram,
    startPostgres: async () => (servers.postgres = await trackProgram(startPostgres(postgres))),
    startNats: async () => (servers.nats = await trackProgram(startNats(nats))),

    /** Starts a service without awaiting readiness. The result's `logs` holds only its output. */
    spawn(name, settings, servicesUrl = services) {
      const logs = [];
      const program = startService(new URL(`${name}.js`, servicesUrl), settings, (line) => {
        servers.lines.push(line);
        if (!line.startsWith("{")) return;
        logs.push(JSON.parse(line));
        servers.logs.push(logs.at(-1));
      });
      started.unshift(program);
      return Object.assign(program, { logs });
    },
    gatewaySettings: (index) => ({
      ...commonSettings,
      PORT: ports[index],
      HTTP_PORT: 0,
      WORKER_TOKENS: tokens.worker,
      DATABASE_URL: servers.databaseUrl,
      DATA_DIR: join(directory, "matrices"),
      PROJECTION: servers.scoringAddress,
      LEASE_SECONDS: 3,
    }),
    workerSettings: {
      ...commonSettings,
      PORT: scoringPort,
      GATEWAY: addresses.join(),
      TOKEN: tokens.worker,
      THREADS: 1,
      SILENCE_SECONDS: 2,
    },
    startGateway: (index, settings) =>
      waitUntilReady(servers.spawn("gateway", { ...servers.gatewaySettings(index), ...settings })),
    startWorker: (name, settings, servicesUrl) =>
      waitUntilReady(servers.spawn(name, { ...servers.workerSettings, ...settings }, servicesUrl)),

    async connect(addressList = addresses.join(), options = {}) {
      const connectionOptions = {
        addresses: parseAddresses(addressList),
        token: tokens.write,
        ...options,
      };
      clients.push(await openRemoteWorkspace(connectionOptions));
      return clients.at(-1);
    },
    async query(statement, ...values) {
      const client = new pg.Client(servers.databaseUrl);
      await client.connect();
      return (await client.query(statement, values).finally(() => client.end())).rows;
    },
    async stop() {
      for (const client of clients) await client.close();
      // SIGQUIT is Postgres's immediate shutdown, which also stops its child processes.
      const getStopSignal = (program) => (program === servers.postgres ? "SIGQUIT" : "SIGKILL");
      await Promise.all(started.map((program) => program.stop(getStopSignal(program))));
      rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  await Promise.all([servers.startPostgres(), servers.startNats()]);
  return servers;
}

const waitUntilReady = (program) => program.ready.then(() => program);
