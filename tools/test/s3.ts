import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findExecutable, reserveFreePorts, startProcess } from "@metafactor/stack";
import { AwsClient } from "aws4fetch";
import { waitUntil } from "./deployment";

/** Starts SeaweedFS on free loopback ports, with one bucket that requires signed requests. */
export async function startS3(directory) {
  const keys = { accessKeyId: "metafactor", secretAccessKey: randomUUID() };
  const credentials = [{ accessKey: keys.accessKeyId, secretKey: keys.secretAccessKey }];
  const identities = [{ name: "test", credentials, actions: ["Admin", "Read", "Write", "List"] }];
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, "s3.json"), JSON.stringify({ identities }));

  const ports = await reserveFreePorts(8);
  const flags = ["s3", "master", "volume", "filer"].flatMap((part, index) => [
    `-${part}.port=${ports[2 * index]}`,
    `-${part}.port.grpc=${ports[2 * index + 1]}`,
  ]);
  const program = startProcess(
    findExecutable("weed"),
    [
      "server",
      "-s3",
      "-dir=.",
      "-ip=127.0.0.1",
      "-ip.bind=127.0.0.1",
      ...flags,
      "-s3.config=s3.json",
      "-s3.port.iceberg=0",
      "-master.telemetry=false",
      "-s3.localSocket=s3.sock",
      "-filer.localSocket=filer.sock",
      "-master.peers=none",
      "-master.volumeSizeLimitMB=64",
      "-volume.minFreeSpace=0",
    ],
    { cwd: directory, name: "SeaweedFS", readyLine: /S3 API Server/, stopSignal: "SIGKILL" },
  );
  await program.ready;

  const bucket = `http://127.0.0.1:${ports[0]}/matrices`;
  const client = new AwsClient({ ...keys, service: "s3", region: "us-east-1", retries: 0 });
  const createBucket = () => client.fetch(bucket, { method: "PUT" });
  await waitUntil(async () => (await createBucket().catch(() => undefined))?.ok);
  return { ...program, bucket, keys, client };
}
