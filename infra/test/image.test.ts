import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chmodSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { findExecutable } from "@metafactor/stack";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { writeMinimalStudies } from "../../apps/cli/src/test/minimal-studies";
import { startServers, waitUntil } from "../../tools/test/deployment";
import { isProgramMissing } from "../../tools/test/programs";
import { startS3 } from "../../tools/test/s3";
import { createContainerHost } from "./containers";
import { buildImage } from "./image";
import { createKubernetesClients, productionValuesArgument } from "./kubernetes";
import { resolvePods } from "./pods";

const execute = promisify(execFile);
const REQUIRED_PROGRAMS = ["helm", "docker-compose", "postgres", "nats-server", "openssl", "weed"];

describe.skipIf(isProgramMissing(...REQUIRED_PROGRAMS))(
  "the image's files",
  { timeout: 400_000 },
  () => {
    const directory = mkdtempSync(join(tmpdir(), "image-test-"));
    // Not in TMPDIR, which may be a tmpfs, where the checkout's packages cannot be hard-linked.
    const imageDirectory = mkdtempSync("/var/tmp/image-test-");
    const { render } = createKubernetesClients(directory);
    // The prefix makes NATS parse a secret as a number unless it is quoted.
    const createSecrets = (names) =>
      Object.fromEntries(names.split(" ").map((name) => [name, `1k${randomUUID()}`]));
    let image, services;

    /** Runs the image's entry point, and returns its standard output. */
    const runCommand = async (commandLine, env = {}) => {
      const entry = join(image.root, image.entrypoint[1]);
      const options = { cwd: directory, env };
      return (await execute(process.execPath, [entry, ...commandLine.split(" ")], options)).stdout;
    };
    async function open({ containers, route }) {
      const host = await createContainerHost(containers, route, image, directory);
      onTestFinished(host.stop);
      const find = (name) => containers.find((item) => item.name === name);
      async function startPod(name) {
        const program = await host.start(name);
        for (const probe of ["startupProbe", "livenessProbe", "readinessProbe"]) {
          const { path, port } = find(name)[probe].httpGet;
          const address = `http://127.0.0.1:${host.getHostPort(name, find(name).findPort(port))}${path}`;
          await waitUntil(async () => (await fetch(address)).ok);
        }
        return program;
      }
      return { ...host, find, startPod };
    }

    beforeAll(async () => {
      for (const path of [directory, imageDirectory]) chmodSync(path, 0o755);
      image = await buildImage(imageDirectory);
      services = readdirSync(join(image.root, "app/dist/services")).map((file) =>
        file.slice(0, -3),
      );
    }, 800_000);
    afterAll(() => {
      for (const path of [directory, imageDirectory])
        rmSync(path, { recursive: true, force: true, maxRetries: 5 });
    }, 400_000);

    test("contain no sources or build tools, and run as a non-root user", () => {
      expect(readdirSync(join(image.root, "app")).sort().join()).toBe(
        "LICENSE,dist,node_modules,package.json",
      );
      for (const name of ["typescript", "@prisma/orm-postgres", "nx", "vitest"]) {
        expect(existsSync(join(image.root, "app/node_modules", name))).toBe(false);
      }
      expect(image.user).toBe(1000);
    });

    test("finish an analysis with the trial manifests, scaling each pool from zero", async () => {
      const objects = await render("--api-versions=keda.sh/v1alpha1");
      const host = await open(
        resolvePods(objects, { own: createSecrets("read write worker postgres nats") }),
      );
      const scalers = objects.filter(({ kind }) => kind === "ScaledObject").map(({ spec }) => spec);
      const getPoolName = ({ scaleTargetRef }) => scaleTargetRef.name.replace("metafactor-", "");
      expect(["gateway", ...scalers.map(getPoolName)].sort()).toEqual(services);
      await Promise.all([...["postgres", "nats"].map(host.start), host.startPod("gateway")]);
      writeMinimalStudies(join(directory, "data"), ["poe"]);

      const pools = new Map();
      async function scale() {
        for (const scaler of scalers.filter((item) => !pools.has(getPoolName(item)))) {
          const { url, valueLocation } = scaler.triggers[0].metadata;
          const tasks = (await (await fetch(host.rewriteAddresses("keda", url))).json())[
            valueLocation
          ];
          expect(tasks).toBeTypeOf("number");
          if (tasks + scaler.minReplicaCount > 0)
            pools.set(getPoolName(scaler), host.startPod(getPoolName(scaler)));
        }
      }
      await scale();
      expect([...pools.keys()]).toEqual(["projection"]);

      const server = `--server ${host.rewriteAddresses("port-forward", "metafactor-gateway:7410")}`;
      const token = { METAFACTOR_TOKEN: host.find("gateway").env.METAFACTOR_WRITE_TOKENS };
      const running = runCommand(`run data/brief.yaml --out results ${server}`, token);
      while (!(await Promise.race([running, setTimeout(200)]))) {
        await scale();
        await Promise.race([Promise.all(pools.values()), setTimeout(0)]);
      }
      expect(readFileSync(join(directory, "results/report.html"), "utf8")).toContain("<svg");
      const study = "data/validation_half";
      const scoring = `${study}/expression.tsv --features ${study}/features.tsv --out scores`;
      await runCommand(`project results/factors/model.mfm ${scoring} ${server}`, token);
      expect(readdirSync(join(directory, "scores"))).toContain("risk.tsv");
      const explorer = await fetch(
        host.rewriteAddresses("port-forward", "http://metafactor-gateway:7412/"),
      );
      expect(await explorer.text()).toMatch(/<html/);

      for (const [from, to] of [
        ["factor", "metafactor-postgres:5432"],
        ...["nats:4222", "gateway:7410", "gateway:7412"].map((to) => ["other", `metafactor-${to}`]),
      ]) {
        expect(() => host.rewriteAddresses(from, to)).toThrow(/No network policy/);
      }
      const workers = await Promise.all(pools.values());
      await Promise.all(workers.map(({ stop }) => stop()));
      expect(workers.map(({ child }) => child.exitCode)).toEqual(scalers.map(() => 0));
    });

    test("become ready with the production manifests, TLS and external Postgres, NATS and S3", async () => {
      const servers = await startServers();
      onTestFinished(servers.stop);
      const s3 = await startS3(join(servers.directory, "s3"));
      onTestFinished(() => s3.stop());
      const commandLine =
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost";
      await execute("openssl", `${commandLine} -keyout key.pem -out cert.pem`.split(" "), {
        cwd: directory,
      });
      const [key, cert] = ["key", "cert"].map((name) =>
        readFileSync(join(directory, `${name}.pem`), "utf8"),
      );
      const toLocalhost = (address) => address.replace("127.0.0.1", "localhost");

      const objects = await render(
        productionValuesArgument,
        `--set=nats.url=nats://localhost:${servers.natsOptions.port}`,
        `--set=matrices.s3.bucketUrl=${toLocalhost(s3.bucket)}`,
      );
      const host = await open(
        resolvePods(objects, {
          own: createSecrets("read write worker"),
          "metafactor-database": { url: toLocalhost(servers.databaseUrl) },
          "metafactor-nats-account": { token: servers.natsOptions.secret },
          "metafactor-s3": s3.keys,
          "metafactor-internal-tls": { "tls.key": key, "tls.crt": cert, "ca.crt": cert },
        }),
      );
      await Promise.all(["gateway", "projection", "factor"].map(host.startPod));
      const server = host.rewriteAddresses("ingress", "grpcs://metafactor-gateway:7410");
      const token = host.find("gateway").env.METAFACTOR_READ_TOKENS;
      const env = { METAFACTOR_TOKEN: token, METAFACTOR_TLS_CA: cert };
      expect(await runCommand(`status --server ${server}`, env)).toBe("There are no runs.\n");
    });

    test("become healthy with the Compose file", async () => {
      const env = createSecrets("POSTGRES_PASSWORD NATS_TOKEN READ_TOKEN WRITE_TOKEN WORKER_TOKEN");
      const commandLine =
        "--env-file=/dev/null --file=infra/compose.yaml config --format=json".split(" ");
      const { stdout } = await execute(findExecutable("docker-compose"), commandLine, {
        env: { ...env, HOME: directory, THREADS: "1" },
      });
      const composeServices = JSON.parse(stdout).services;
      const containers = Object.entries(composeServices).map(([name, service]) => {
        const { image, command: args, environment: env, tmpfs, volumes = [] } = service;
        const portKeys = Object.keys(env).filter((key) => key.endsWith("_PORT"));
        const bound = volumes.filter(({ type }) => type === "bind");
        return {
          name,
          image,
          args,
          env,
          ports:
            { postgres: [5432], nats: [4222] }[name] ?? portKeys.map((key) => Number(env[key])),
          mounts: [
            ...tmpfs.map((item) => item.split(":")[0]),
            ...volumes.map(({ target }) => target),
          ],
          files: Object.fromEntries(
            bound.map((item) => [item.target, readFileSync(item.source, "utf8")]),
          ),
        };
      });
      const host = await open({ containers, route: (_, name, port) => [name, port] });
      expect(Object.keys(composeServices).sort()).toEqual([...services, "nats", "postgres"].sort());
      await Promise.all(Object.keys(composeServices).map(host.start));
      for (const name of ["gateway", "factor"]) {
        const check = composeServices[name].healthcheck.test
          .slice(2)
          .map((argument) => host.rewriteAddresses(name, argument));
        await waitUntil(() => execute(process.execPath, check).catch(() => false));
      }
      const server = host.rewriteAddresses(
        "client",
        `gateway:${composeServices.gateway.ports[0].target}`,
      );
      const token = { METAFACTOR_TOKEN: env.WRITE_TOKEN };
      expect(await runCommand(`status --server ${server}`, token)).toBe("There are no runs.\n");
    });
  },
);
