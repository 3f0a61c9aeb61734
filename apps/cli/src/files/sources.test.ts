import { execFileSync } from "node:child_process";
import { truncateSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { expect, it } from "vitest";
import { createSandbox } from "../test/command";
import { openAnalysis } from "./analysis-file";
import { readSource } from "./sources";

const { path, attempt } = createSandbox();

function writeSparseFile(name, head, size) {
  writeFileSync(path(name), head);
  truncateSync(path(name), size);
}

const createAnalysis = (expression) =>
  `studies:\n  a: { expression: ${expression} }\nfactors: { studies: [a], anchors: [A] }\n`;

writeSparseFile("large.tsv", "id\tS1\n", 2 ** 31);
writeSparseFile("huge.tsv", "id\tS1\n", 5e9);
writeSparseFile("huge.parquet", "PAR1", 5e9);
writeSparseFile("large.xlsx", "PK\x03\x04", 2 ** 31);
writeSparseFile("large.yaml", "studies:\n", 1e9);
writeFileSync(path("analysis.yaml"), createAnalysis("large.tsv"));

it.each([
  ["check analysis.yaml", /analysis\.yaml.*large\.tsv.*2 GiB/],
  ["check large.yaml", /large\.yaml.*1,000,000 bytes in an analysis file/],
  ["project large.tsv large.tsv", /large\.tsv.*2 GiB/],
  ["normalize huge.tsv", /huge\.tsv.*4,000,000,000 bytes/],
  ["normalize huge.parquet", /huge\.parquet.*4,000,000,000 bytes/],
  ["normalize large.xlsx", /large\.xlsx.*500,000,000 bytes/],
])("reports the size limit in `%s`", async (command, expected) => {
  const { status, stderr } = await attempt(command);
  expect(stderr).toMatch(expected);
  expect(status).toBe(2);
});

it("reads a pipe up to the size limit, and rejects a larger one", async () => {
  execFileSync("mkfifo", [path("pipe")]);
  async function readPipe(size) {
    const writing = writeFile(path("pipe"), Buffer.alloc(size));
    return readSource(path("pipe"), "analysis", "analysisBytes").finally(() => writing);
  }
  expect((await readPipe(1_000_000)).bytes.length).toBe(1_000_000);
  await expect(readPipe(1_000_001)).rejects.toThrow("1,000,000 bytes");
});

it("reads an analysis file in UTF-16", async () => {
  const { content } = await openAnalysis(
    Buffer.from(`\uFEFF${createAnalysis("é.tsv")}`, "utf16le"),
  );
  expect(content.studies.get("a").expression).toEqual(["é.tsv"]);
});
