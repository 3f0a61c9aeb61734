// Generates the messages of every protobuf contract as one typed module, and their descriptors.
import { execFileSync } from "node:child_process";
import { mkdir, readdir, writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import protobuf from "protobufjs";
import { pbjs } from "protobufjs-cli";

const target = "libs/platform/contracts/src/generated";
const contracts = (await readdir("proto", { recursive: true }))
  .filter((name) => name.endsWith(".proto"))
  .map((name) => `proto/${name}`)
  .sort();

await mkdir(target, { recursive: true });
await promisify(pbjs.main)([
  "--target",
  "static-module",
  "--wrap",
  "esm",
  "--dts",
  "--path",
  "proto",
  "--force-number",
  "--null-semantics",
  "--no-service",
  "--no-typeurl",
  "--no-create",
  "--no-verify",
  "--no-delimited",
  "--no-convert",
  "--out",
  `${target}/messages.js`,
  ...contracts,
]);

// Reflection serves one descriptor per file, and buf outputs them as one repeated field. The health
// package's bundled descriptor has a map that grpcurl rejects, so buf rebuilds that too.
const descriptors: string[] = [];
for (const source of [".", "node_modules/grpc-health-check/proto"]) {
  const args = ["build", source, "--as-file-descriptor-set", "--output", "-"];
  const reader = protobuf.Reader.create(execFileSync("node_modules/.bin/buf", args));
  while (reader.pos < reader.len) {
    reader.uint32();
    descriptors.push(Buffer.from(reader.bytes()).toString("base64"));
  }
}
await writeFile(
  `${target}/descriptors.ts`,
  `export const descriptors: string[] = ${JSON.stringify(descriptors)};\n`,
);
