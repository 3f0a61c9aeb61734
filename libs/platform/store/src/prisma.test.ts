import postgres from "@prisma/orm-postgres/runtime";
import { contractFromJson } from "@prisma/orm-postgres/static";
import { Pool } from "pg";
import { expect, test } from "vitest";
import contractJson from "./generated/contract.json" with { type: "json" };
import { createPrisma } from "./prisma";

/** The two runtimes have distinct classes, so only their data can be compared. */
const toPlainObject = (value) => JSON.parse(JSON.stringify(value));

test("the bundled runtime, without ArkType, has the contract and SQL of Prisma's package", async () => {
  const actual = await createPrisma(new Pool());
  const expected = postgres({ contract: contractFromJson(structuredClone(contractJson)) });
  expect(toPlainObject(actual.contract)).toEqual(toPlainObject(expected.contract));

  const tables = Object.entries(contractJson.storage.namespaces.public.entries.table);
  expect(tables.length).toBeGreaterThan(10);
  for (const [name, { columns }] of tables) {
    const renderSelect = (client) =>
      client.toSql(client.sql.public[name].select(...Object.keys(columns)).build());
    expect(renderSelect(actual)).toEqual(renderSelect(expected));
  }
});
