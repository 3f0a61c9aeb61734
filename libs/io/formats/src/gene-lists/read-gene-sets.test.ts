import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { INPUT_LIMITS } from "../limits";
import { readGeneSets } from "./read-gene-sets";

const CLEAN = "cycle\tmitosis, meiosis\tAURKA\tCCNB2\nhypoxia\t\tPGK1\tCA9\tVEGFA\n";
const readSets = (text, limits) =>
  readGeneSets({ name: "sets.gmt", bytes: Buffer.from(text) }, limits);

it.each([
  ["clean", CLEAN],
  ["gzipped", gzipSync(CLEAN)],
  ["from Windows", `\uFEFF${CLEAN.replaceAll("\n", "\r\n").trimEnd()}`],
  [
    "from a spreadsheet",
    CLEAN.replace(/mitosis, meiosis/, '"$&"').replace("CCNB2", "CCNB2\t") + "\t\t\t\t\n",
  ],
  ["typed", `# My sets\n\n${CLEAN.replace("AURKA", " AURKA \tAURKA")}empty\tnone\n${CLEAN}`],
])("reads a file that is %s", async (_, text) => {
  expect(await readSets(text)).toEqual([
    { name: "cycle", description: "mitosis, meiosis", genes: ["AURKA", "CCNB2"] },
    { name: "hypoxia", description: "", genes: ["PGK1", "CA9", "VEGFA"] },
  ]);
});

it("keeps an unescaped quote as text", async () => {
  expect(await readSets('a\t"free" text\tX\tY\n')).toEqual([
    { name: "a", description: '"free" text', genes: ["X", "Y"] },
  ]);
});

it.each([
  ["", /line 1: There are no gene sets/],
  [`${CLEAN}other,none,A,B\n`, /line 3: This line has no tabs/],
  [`${CLEAN}\tnone\tA\n`, /line 3: This set has no name/],
  [`${CLEAN}cycle\t\tA\n`, /line 3: An earlier set is also called "cycle"/],
  [gzipSync(CLEAN).subarray(0, 30), /truncated/],
])("rejects %j", (text, message) => expect(readSets(text)).rejects.toThrow(message));

it("enforces the cell limit", () =>
  expect(readSets(CLEAN, { ...INPUT_LIMITS, tableCells: 4 })).rejects.toThrow(/line 2: .*limit/));
