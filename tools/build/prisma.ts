// Generates Prisma's contract and runtime. The migrations and an empty database become modules, so
// that a bundle needs no other files.
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import {
  defineConfig,
  postgres15,
  postgresDriver,
  prisma7Schema,
} from "@prisma/orm-postgres/config";
import { createPostgresControlClient } from "@prisma/orm-postgres/control";
import { contractFromJson } from "@prisma/orm-postgres/static";
import { packEmptyDatabase } from "./empty-database";
import { bundlePrismaRuntime } from "./prisma-runtime";

const root = "libs/platform/store";

const { contract } = defineConfig({
  contract: prisma7Schema(resolve(root, "prisma/schema.prisma"), {
    requiredCapabilities: [...postgres15, ...postgresDriver],
  }),
});
const emitted = await createPostgresControlClient().emit({
  contractConfig: {
    source: contract!.source,
    typesModule: contract!.typesModule!,
    output: "contract.json",
  },
});
if (!emitted.ok)
  throw new Error("schema.prisma is not valid.", { cause: JSON.stringify(emitted.failure) });
await mkdir(`${root}/src/generated`, { recursive: true });
// The bundled runtime does not validate, so the defaults that validation adds to `domain` are stored.
const contractJson = JSON.parse(emitted.value.contractJson) as object;
const { domain } = contractFromJson(contractJson);
await writeFile(`${root}/src/generated/contract.json`, JSON.stringify({ ...contractJson, domain }));
await writeFile(`${root}/src/generated/contract.d.ts`, emitted.value.contractDts);
await bundlePrismaRuntime(`${root}/src/generated`);

const migrations = await Promise.all(
  (await readdir(`${root}/prisma/migrations`)).sort().map(async (name) => ({
    name,
    sql: await readFile(`${root}/prisma/migrations/${name}/migration.sql`, "utf8"),
  })),
);
await writeFile(
  `${root}/src/generated/migrations.ts`,
  `export const migrations: { name: string; sql: string }[] = ${JSON.stringify(migrations)};\n`,
);

const archive = Buffer.from(await packEmptyDatabase(migrations)).toString("base64");
await writeFile(
  `${root}/src/generated/empty-database.ts`,
  `export const emptyDatabase: string = "${archive}";\n`,
);
