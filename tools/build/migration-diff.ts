import { readFile } from "node:fs/promises";
import type { PGlite } from "@electric-sql/pglite";
import { PrismaPg } from "@prisma/adapter-pg";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import type { SchemaEngine } from "@prisma/schema-engine-wasm";
import * as bindings from "@prisma/schema-engine-wasm/schema_engine_bg";
import { Pool, type QueryResult } from "pg";
import { PrismaPGlite } from "pglite-prisma-adapter";

const Engine = await loadEngine();

/** Returns the SQL that migrates `database` to schema.prisma, or "" if it already matches. */
export function generateMigrationSql(database: PGlite): Promise<string> {
  return computeSchemaDiff(new PrismaPGlite(database));
}

/** Returns the SQL that migrates the Postgres database at `connectionString` to schema.prisma. */
export async function generatePostgresMigrationSql(connectionString: string): Promise<string> {
  const pool = new Pool({ connectionString });
  // The engine reads catalogue columns of type "char" (OID 18), which the adapter supports only as text.
  const query = pool.query.bind(pool) as (...args: unknown[]) => Promise<QueryResult>;
  const queryWithCharAsText = async (...args: unknown[]) => {
    const result = await query(...args);
    for (const field of result.fields) if (field.dataTypeID === 18) field.dataTypeID = 25;
    return result;
  };
  Object.assign(pool, { query: queryWithCharAsText });
  return computeSchemaDiff(new PrismaPg(pool)).finally(() => pool.end());
}

async function computeSchemaDiff(
  adapter: Parameters<typeof bindMigrationAwareSqlAdapterFactory>[0],
) {
  const path = "libs/platform/store/prisma/schema.prisma";
  const files = [{ path, content: await readFile(path, "utf8") }];
  const engine = await Engine.new(
    { datamodels: [[path, files[0].content]] },
    () => {},
    bindMigrationAwareSqlAdapterFactory(adapter),
  );
  const { exitCode, stdout } = await engine.diff({
    from: { tag: "schemaDatasource", files, configDir: "." },
    to: { tag: "schemaDatamodel", files },
    script: true,
    exitCode: true,
    filters: { externalTables: ["public.migration"], externalEnums: [] },
  });
  return exitCode === 0 ? "" : (stdout ?? "");
}

/** The package's entry imports its WebAssembly as a module, which only bundlers can do. */
async function loadEngine(): Promise<typeof SchemaEngine> {
  const glue = bindings as unknown as WebAssembly.ModuleImports & {
    __wbg_set_wasm: (exports: WebAssembly.Exports) => void;
    SchemaEngine: typeof SchemaEngine;
  };
  const binary = await readFile("node_modules/@prisma/schema-engine-wasm/schema_engine_bg.wasm");
  const { instance } = await WebAssembly.instantiate(binary, { "./schema_engine_bg.js": glue });
  glue.__wbg_set_wasm(instance.exports);
  (instance.exports.__wbindgen_start as () => void)();
  return glue.SchemaEngine;
}
