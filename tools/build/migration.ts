// Writes the migration for a change to schema.prisma: npx tsx tools/build/migration.ts NAME
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { PGlite } from "@electric-sql/pglite";
import { generateMigrationSql } from "./migration-diff";

const root = "libs/platform/store/prisma/migrations";
const name = process.argv[2];
if (!/^[a-z_]+$/.test(name ?? ""))
  throw new Error("NAME is required, in lower case with underscores.");

const existingMigrations = (await readdir(root)).sort();
const database = await PGlite.create();
for (const directory of existingMigrations) {
  await database.exec(await readFile(`${root}/${directory}/migration.sql`, "utf8"));
}
const sql = await generateMigrationSql(database);
await database.close();
if (!sql) throw new Error("The migrations already match the schema.");

const directory = `${root}/${String(existingMigrations.length + 1).padStart(4, "0")}_${name}`;
await mkdir(directory);
await writeFile(`${directory}/migration.sql`, `${sql.trimEnd()}\n`);
console.log(`Wrote ${directory}/migration.sql`);
