import { execFile } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { findExecutable, reserveFreePorts, startProcess } from "@metafactor/stack";
import { parseAllDocuments } from "yaml";
import { waitUntil } from "../../tools/test/deployment";

export const chartDirectory = resolve(import.meta.dirname, "../chart");
export const imageArgument = "--set=image.repository=metafactor";
const existingSecretFlag = "--set=existingSecret=own";
export const productionValuesArgument = `--values=${chartDirectory}/values-production.yaml`;

/**
 * Creates helm and kubectl clients that use only the configuration in `directory`, never the user's
 * cluster.
 */
export function createKubernetesClients(directory) {
  const env = { HOME: directory, KUBECONFIG: join(directory, "kubeconfig") };
  const client = (name) => async (args, input) => {
    const running = promisify(execFile)(findExecutable(name), args, { env, maxBuffer: Infinity });
    running.child.stdin.end(
      input && JSON.stringify({ apiVersion: "v1", kind: "List", items: input }),
    );
    return (await running).stdout;
  };
  const helm = client("helm");
  const render = async (...args) =>
    parseManifests(
      await helm([
        "template",
        "metafactor",
        chartDirectory,
        imageArgument,
        existingSecretFlag,
        ...args,
      ]),
    );
  return { helm, render, kubectl: client("kubectl") };
}

export const parseManifests = (text) =>
  parseAllDocuments(text).flatMap((item) => item.toJS() ?? []);

/**
 * Starts a real API server on free loopback ports. It has no nodes or controllers, so it runs no
 * pod.
 */
export async function startApiServer(directory) {
  const [client, peer, port] = await reserveFreePorts(3);
  const [clientUrl, peerUrl] = [client, peer].map((item) => `http://127.0.0.1:${item}`);
  const token = randomUUID();
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  writeFileSync(join(directory, "key.pem"), privateKey.export({ type: "sec1", format: "pem" }));
  writeFileSync(join(directory, "tokens.csv"), `${token},test,test,system:masters\n`);
  const cluster = { server: `https://127.0.0.1:${port}`, "certificate-authority": "apiserver.crt" };
  const kubeconfig = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": "test",
    clusters: [{ name: "test", cluster }],
    users: [{ name: "test", user: { token } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
  };
  writeFileSync(join(directory, "kubeconfig"), JSON.stringify(kubeconfig), { mode: 0o600 });

  const start = (name, readyLine, flags) =>
    startProcess(
      findExecutable(name),
      Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`),
      { name, readyLine, cwd: directory, env: {}, stopSignal: "SIGKILL" },
    );
  const programs = [
    start("etcd", /ready to serve client requests/, {
      "listen-client-urls": clientUrl,
      "advertise-client-urls": clientUrl,
      "listen-peer-urls": peerUrl,
      "initial-advertise-peer-urls": peerUrl,
      "initial-cluster": `default=${peerUrl}`,
    }),
    start("kube-apiserver", /Serving securely/, {
      "etcd-servers": clientUrl,
      "cert-dir": ".",
      "token-auth-file": "tokens.csv",
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": port,
      "endpoint-reconciler-type": "none",
      "service-cluster-ip-range": "10.0.0.0/24",
      "service-account-key-file": "key.pem",
      "service-account-signing-key-file": "key.pem",
      "service-account-issuer": cluster.server,
    }),
  ];
  await Promise.all(programs.map(({ ready }) => ready));
  await waitUntil(() =>
    createKubernetesClients(directory)
      .kubectl(["get", "--raw=/readyz"])
      .catch(() => false),
  );
  return () => Promise.all(programs.map(({ stop }) => stop()));
}
