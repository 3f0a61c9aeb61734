import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { waitUntil } from "../../tools/test/deployment";
import { isProgramMissing } from "../../tools/test/programs";
import { customResourceDefinitions } from "./crds";
import {
  chartDirectory,
  createKubernetesClients,
  imageArgument,
  parseManifests,
  productionValuesArgument,
  startApiServer,
} from "./kubernetes";

const directory = mkdtempSync(join(tmpdir(), "chart-test-"));
afterAll(() => rmSync(directory, { recursive: true, force: true, maxRetries: 5 }));
const { helm, render, kubectl } = createKubernetesClients(directory);
const filterByKind = (objects, expectedKind) => objects.filter(({ kind }) => kind === expectedKind);
const groupSpecsByComponent = (objects, kind) =>
  Object.fromEntries(
    filterByKind(objects, kind).map(({ metadata, spec }) => [
      metadata.labels["app.kubernetes.io/component"],
      spec,
    ]),
  );

describe.skipIf(isProgramMissing("helm"))("the chart", () => {
  test("passes lint, and has the package's version", async () => {
    for (const values of [[], [productionValuesArgument]]) {
      expect(await helm(["lint", "--strict", chartDirectory, imageArgument, ...values])).toContain(
        "0 chart(s) fail",
      );
    }
    const { version } = JSON.parse(readFileSync("package.json", "utf8"));
    expect(parse(readFileSync(`${chartDirectory}/Chart.yaml`, "utf8")).appVersion).toBe(version);
  });

  test("scales each pool from zero at one thread per task, and keeps one projection replica", async () => {
    const limits = "workers.factor.resources.limits";
    const objects = await render(
      productionValuesArgument,
      `--set=${limits}.cpu=2500m,${limits}.memory=4Gi`,
    );
    const sizes = Object.entries(groupSpecsByComponent(objects, "ScaledObject")).map(
      ([name, { minReplicaCount, triggers }]) =>
        `${name} ${minReplicaCount} ${triggers[0].metadata.valueLocation}/${triggers[0].metadata.targetValue}`,
    );
    expect(sizes).toEqual([
      "factor 0 factor/3",
      "ingest 0 ingest/1",
      "poe 0 poe/1",
      "projection 1 projection/1",
      "regression 0 regression/1",
      "survival 0 survival/1",
    ]);
    expect(groupSpecsByComponent(objects, "Deployment").factor).not.toHaveProperty("replicas");
    expect(groupSpecsByComponent(objects, "ScaledObject").factor.advanced).toMatchObject({
      restoreToOriginalReplicaCount: true,
    });
  });

  test("configures scaling and scheduling for each service separately", async () => {
    const objects = await render(
      "--set=workers.factor.scaling=cpu,workers.factor.nodeSelector.pool=spot",
      "--set=defaults.nodeSelector.zone=a,workers.poe.replicas=0,workers.survival.replicas=3",
    );
    const { factor, poe, survival } = groupSpecsByComponent(objects, "Deployment");
    expect([factor.replicas, poe.replicas, survival.replicas]).toEqual([undefined, 0, 3]);
    expect([factor, poe].map(({ template }) => template.spec.nodeSelector)).toEqual([
      { zone: "a", pool: "spot" },
      { zone: "a" },
    ]);
    expect(groupSpecsByComponent(objects, "HorizontalPodAutoscaler")).toEqual({
      factor: expect.objectContaining({ minReplicas: 1, maxReplicas: 100 }),
    });
    expect(filterByKind(objects, "HorizontalPodAutoscaler")[0].metadata.annotations).toEqual({
      "validations.keda.sh/hpa-ownership": "false",
    });
  });

  test("applies defaults.maxReplicas to every pool that does not override it", async () => {
    const values = "defaults.scaling=cpu,defaults.maxReplicas=4,workers.poe.maxReplicas=6";
    const scalers = groupSpecsByComponent(
      await render(`--set=${values}`),
      "HorizontalPodAutoscaler",
    );
    expect(scalers).toMatchObject({ factor: { maxReplicas: 4 }, poe: { maxReplicas: 6 } });
  });

  test("mounts the private CA certificates of the database and the bucket in the gateway", async () => {
    const objects = await render(
      productionValuesArgument,
      "--set=postgres.caSecret=a,matrices.s3.caSecret=b",
    );
    const { containers, volumes } = groupSpecsByComponent(objects, "Deployment").gateway.template
      .spec;
    const [{ env, volumeMounts }] = containers;
    const files = volumes.flatMap(({ name, secret }) => {
      const { mountPath } = volumeMounts.find((mount) => mount.name === name);
      return secret ? [[`${mountPath}/${secret.items[0].path}`, secret.secretName]] : [];
    });
    expect(Object.fromEntries(files)).toEqual({
      "/etc/metafactor/postgres/ca.crt": "a",
      [env.find(({ name }) => name === "NODE_EXTRA_CA_CERTS").value]: "b",
    });
  });

  test("requests under 3 CPUs and 6.5 GiB in a trial", async () => {
    const units = { m: 1e-3, Mi: 1 / 1024 };
    const amounts = (await render()).flatMap(({ spec }) => spec?.template?.spec.containers ?? []);
    const sumRequests = (name) =>
      amounts
        .map(({ resources }) => String(resources.requests?.[name] ?? resources.limits[name]))
        .reduce((sum, text) => sum + parseFloat(text) * (units[/[a-z]*$/i.exec(text)[0]] ?? 1), 0);
    expect(sumRequests("cpu")).toBeLessThan(3);
    expect(sumRequests("memory")).toBeLessThan(6.5);
  });

  test.each([
    ["image.repository=", /Set image.repository/],
    ["image.repository=registry.example:5000/metafactor:1", /image.tag/],
    ["existingSecret=", /each rendering would replace/],
    ["defaults.env[0].name=METAFACTOR_THREADS", /env repeats METAFACTOR_THREADS/],
    ["workers.factor.maxReplica=3", /maxReplica/],
    ["workers.factor.resources.limits.cpu=8", /8 threads.*at least 4352Mi/],
    ["gateway.replicas=2", /Several gateways need/],
    ["workers.projection.scaling=keda,workers.projection.minReplicas=0", /at least 1/],
    ["ingress.http.host=a.example", /unencrypted/],
    ["ingress.http.host=a.example,ingress.tlsSecret=a", /networkPolicy.clients/],
    ["matrices.s3.caSecret=a", /caSecret needs matrices.s3.bucketUrl/],
    ["nats.url=nats://me:secret@a.example", /nats.url/],
  ])("rejects %s", (values, message) =>
    expect(render(`--set=${values}`)).rejects.toMatchObject({
      stderr: expect.stringMatching(message),
    }),
  );
});

describe.skipIf(isProgramMissing("helm", "kubectl", "kube-apiserver", "etcd"))(
  "a real API server",
  () => {
    const strictFlags = [
      "--dry-run=server",
      "--validate=strict",
      "--warnings-as-errors",
      "--filename=-",
    ];
    const runReleaseCommand = (verb, namespace, ...args) =>
      helm([...verb.split(" "), "metafactor", `--namespace=${namespace}`, ...args]);
    const getInstalledObjects = async (namespace) =>
      parseManifests(await runReleaseCommand("get manifest", namespace));
    /**
     * Builds each workload's pod, since Pod Security only warns about a Deployment but rejects pods.
     */
    const createPods = (objects) =>
      objects.flatMap(({ metadata, spec }) => {
        if (!spec?.template) return [];
        const claims = (spec.volumeClaimTemplates ?? []).map(({ metadata: { name } }) => ({
          name,
          persistentVolumeClaim: { claimName: name },
        }));
        const volumes = [...spec.template.spec.volumes, ...claims];
        return {
          apiVersion: "v1",
          kind: "Pod",
          metadata,
          spec: { ...spec.template.spec, volumes },
        };
      });
    let stop;

    beforeAll(async () => {
      stop = await startApiServer(directory);
      const labels = Object.fromEntries(
        ["enforce", "warn"].map((mode) => [`pod-security.kubernetes.io/${mode}`, "restricted"]),
      );
      const namespaces = ["trial", "production"].flatMap((name) => [
        { apiVersion: "v1", kind: "Namespace", metadata: { name, labels } },
        {
          apiVersion: "v1",
          kind: "ServiceAccount",
          metadata: { name: "default", namespace: name },
        },
      ]);
      await kubectl(["create", "--filename=-"], namespaces);
    });
    afterAll(() => stop?.());

    async function expectAccepted(namespace, pods) {
      const objects = await getInstalledObjects(namespace);
      await kubectl(["apply", "--server-side", "--force-conflicts", ...strictFlags], objects);
      const created = await kubectl(["create", ...strictFlags], createPods(objects));
      expect(created.match(/^pod\/\S+ created/gm)).toHaveLength(pods);
      return objects;
    }

    test("installs the trial under the restricted level, with fixed pools while KEDA is absent", async () => {
      expect(await runReleaseCommand("install", "trial", chartDirectory, imageArgument)).toContain(
        "port-forward",
      );
      const objects = await expectAccepted("trial", 9);
      expect(groupSpecsByComponent(objects, "Deployment").factor.replicas).toBe(1);

      const [pod] = createPods(objects);
      delete pod.spec.containers[0].securityContext.capabilities;
      await expect(kubectl(["create", ...strictFlags], [pod])).rejects.toThrow(
        /forbidden.*restricted/,
      );
    });

    test("keeps the generated secrets through an upgrade that detects KEDA, and a reinstall", async () => {
      const secrets = async () =>
        JSON.parse(await kubectl("get secret metafactor -n trial -o json".split(" "))).data;
      const before = await secrets();
      expect(new Set(Object.values(before)).size).toBe(5);
      await kubectl(["create", "--filename=-"], customResourceDefinitions);
      // Helm needs the CRDs in API discovery, which lists them some time after they are established.
      const kinds = customResourceDefinitions.map(({ metadata }) => metadata.name).join();
      await waitUntil(() => kubectl(["get", kinds, "--output=json"]).catch(() => false));

      await kubectl("scale deployment/metafactor-gateway -n trial --replicas=2".split(" "));
      await runReleaseCommand(
        "upgrade",
        "trial",
        chartDirectory,
        imageArgument,
        "--set=image.tag=next",
        "--force-conflicts",
      );
      expect(filterByKind(await expectAccepted("trial", 9), "ScaledObject")).toHaveLength(6);
      expect(await secrets()).toEqual(before);

      await runReleaseCommand("uninstall", "trial");
      await runReleaseCommand("install", "trial", chartDirectory, imageArgument);
      expect(await secrets()).toEqual(before);
    });

    test("accepts any release and namespace name, and a variable in both the defaults and a service", async () => {
      const name = `2027.${"long-".repeat(9)}one`;
      const createLevelFlag = (scope, value) =>
        `--set=${scope}.env[0].name=LEVEL,${scope}.env[0].value=${value}`;
      const namespaceFlag = "--namespace=system-biology";
      await helm([
        "install",
        name,
        chartDirectory,
        namespaceFlag,
        "--create-namespace",
        "--set=image.repository=registry.example:5000/metafactor",
        createLevelFlag("defaults", "warn"),
        createLevelFlag("workers.factor", "debug"),
      ]);
      const objects = parseManifests(await helm(["get", "manifest", name, namespaceFlag]));
      const { factor, poe } = groupSpecsByComponent(objects, "Deployment");
      const levels = [factor, poe].map(({ template }) => template.spec.containers[0].env.at(-1));
      expect(levels.map(({ value }) => value)).toEqual(["debug", "warn"]);
    });

    test("rejects a Secret with a missing key, several worker tokens, or a line break in a password", async () => {
      const tokens = { read: "r\n", write: "w\n", worker: "k\n", postgres: "p" };
      const pasted = { ...tokens, nats: "n\n" };
      const listed = { ...tokens, nats: "n", worker: "old,new" };
      const secrets = Object.entries({ short: tokens, pasted, listed }).map(
        ([name, stringData]) => ({
          apiVersion: "v1",
          kind: "Secret",
          metadata: { name },
          stringData,
        }),
      );
      await kubectl(["create", "--namespace=production", "--filename=-"], secrets);
      const install = (name) =>
        runReleaseCommand(
          "install",
          "production",
          chartDirectory,
          imageArgument,
          `--set=existingSecret=${name}`,
        );
      await expect(install("short")).rejects.toThrow(/has no key nats/);
      await expect(install("pasted")).rejects.toThrow(/key nats .* contains a line break/);
      await expect(install("listed")).rejects.toThrow(/key worker .* contains a list/);
    });

    test("installs the production values, and rejects an unknown field in a scaler", async () => {
      await runReleaseCommand(
        "install",
        "production",
        chartDirectory,
        imageArgument,
        productionValuesArgument,
        "--set=workers.poe.scaling=cpu",
      );
      const objects = await expectAccepted("production", 7);
      expect(objects.map(({ kind }) => kind)).toEqual(
        expect.arrayContaining([
          "Ingress",
          "PodMonitor",
          "PrometheusRule",
          "HorizontalPodAutoscaler",
        ]),
      );
      expect(filterByKind(objects, "PersistentVolumeClaim")).toEqual([]);

      const [scaler] = filterByKind(objects, "ScaledObject");
      scaler.metadata.name = "mistyped";
      scaler.spec.triggers[0].metadata.activationValue = "1";
      await expect(kubectl(["create", ...strictFlags], [scaler])).rejects.toThrow(/unknown field/);
    });
  },
);
