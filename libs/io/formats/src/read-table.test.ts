import { describe, expect, it } from "vitest";
import { parseNumericColumn, readTable } from "./read-table";
import { createTestFile } from "./test/files";

describe("readTable", () => {
  it("preserves text and line numbers", async () => {
    const table = await readTable(
      createTestFile('#Id,Note\n#STRING,STRING\nid,note\n007,"a, ""b""\nc"\n\n__proto__, <b> \n'),
    );
    expect(table).toMatchObject({
      header: ["id", "note"],
      headerLine: 3,
      rows: [
        ["007", 'a, "b"\nc'],
        ["__proto__", "<b>"],
      ],
      lines: [4, 7],
    });
  });

  it("does not detect semicolons within CSV cells as the delimiter", async () => {
    expect((await readTable(createTestFile("id,symbol\n1,A;B\n2,C;D\n"))).rows).toEqual([
      ["1", "A;B"],
      ["2", "C;D"],
    ]);
  });
});

describe("parseNumericColumn", () => {
  it("parses only the requested rows", async () => {
    const table = await readTable(createTestFile("id;time\na;1,5\nb;soon\nc;NA\n"));
    expect([...parseNumericColumn(table, 1, [2, 0, -1])]).toEqual([NaN, 1.5, NaN]);
    expect(() => parseNumericColumn(table, 1, [1])).toThrow(/line 3, column time: "soon"/);
  });

  it("reads 1.234 in a semicolon-delimited file only if another cell confirms the decimal mark", async () => {
    const readDays = async (size) =>
      parseNumericColumn(
        await readTable(createTestFile(`id;days;size\na;1.234;${size}\n`)),
        1,
        [0],
      );
    await expect(readDays("2")).rejects.toThrow(/thousands/);
    expect([...(await readDays("2.5"))]).toEqual([1.234]);
  });
});
