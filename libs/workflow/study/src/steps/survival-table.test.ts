import { expect, it } from "vitest";
import { prepareSurvivalTable } from "./survival-table";
import { createNamedFile } from "../test/prepare";

const read = (text) =>
  prepareSurvivalTable(createNamedFile("t.csv", text), { time: "t", unit: "months", event: "e" });

it.each([
  "id,t,e,er,flat\na,12,1,pos,1\nb,24,0,neg,1\nc,NA,1,pos,1\nd,6,1,pos,1\n",
  "er,flat,E,T,id\npos,1,1,12,a\nneg,1,0,24,b\npos,1,1,NA,c\npos,1,1,6,d\n",
])("takes the other columns as candidates (%#)", async (text) => {
  const { candidates, years, warnings } = await read(text);
  expect(candidates).toEqual({
    rowIds: ["er=pos"],
    columnIds: ["a", "b", "d"],
    values: Float64Array.of(1, 0, 1),
  });
  expect([...years]).toEqual([1, 2, 0.5]);
  expect(warnings.join()).toMatch(/"flat" is the same for every patient/);
});

it("accepts a table without ids, and rejects a duplicate id", async () => {
  expect((await read("size,t,e\n1.5,12,1\n2,24,0\n")).candidates.rowIds).toEqual(["size"]);
  await expect(read("id,t,e,x\na,1,1,1\na,2,0,2\n")).rejects.toThrow(/line 3, column 1/);
});

it("warns of 9 events, and not of 10", async () => {
  const readWarnings = async (eventCount) => {
    const rows = Array.from(
      { length: 20 },
      (_, i) => `s${i},${i + 1},${+(i < eventCount)},${i % 3}`,
    );
    return (await read(`id,t,e,x\n${rows.join("\n")}\n`)).warnings;
  };
  expect(await readWarnings(9)).toEqual([expect.stringMatching(/^9 events are too few/)]);
  expect(await readWarnings(10)).toEqual([]);
});
