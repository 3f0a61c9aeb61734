import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { createSandbox } from "./test/command";

const { path, attempt, succeed } = createSandbox();
const table = "feature\ta\tb\tc\ng1\t1.5\tNA\t3\ng2\t4\t5\t6.25\n";
writeFileSync(path("expression.tsv"), table);

describe("the command", () => {
  it.each([
    ["rn", /Did you mean run/],
    ["run", /missing required argument/],
    ["run absent.yaml", /absent.yaml: There is no such file/],
    ["simulate --size huge", /--size/],
    ["simulate --threads 0", /--threads/],
    ["regress expression.tsv --design x --noise-prior 2", /--noise-prior/],
    ["factor expression.tsv --factors 2 --anchors a", /either `factors`/],
    ["survival expression.tsv --time a --event b", /--unit/],
    ["normalize expression.tsv --out expression.tsv/x", /not a directory/],
  ])("exits with status 2 for `%s`", async (commandLine, pattern) => {
    const { status, stderr } = await attempt(commandLine);
    expect(stderr).toMatch(pattern);
    expect(status).toBe(2);
  });

  it("reports a failure as JSON with --json", async () => {
    const { stdout } = await attempt("normalize absent.tsv --json");
    expect(JSON.parse(stdout).error).toMatchObject({
      code: "input",
      problems: [{ file: "absent.tsv" }],
    });
  });

  it("only rewrites a table when `normalize` has no option", async () => {
    writeFileSync(path("saved.csv"), table.replaceAll("\t", ",").replaceAll("\n", "\r\n"));
    await succeed("normalize saved.csv --out clean");
    expect(readFileSync(path("clean/expression.tsv"), "utf8")).toBe(table);
  });

  it("never overwrites an input file or a user's analysis file", async () => {
    mkdirSync(path("mine"));
    writeFileSync(path("mine/analysis.yaml"), "name: mine\n");
    expect((await attempt("simulate --out mine")).status).toBe(2);
    expect((await attempt("normalize expression.tsv --normalize log2 --out .")).status).toBe(2);
    expect(readFileSync(path("mine/analysis.yaml"), "utf8")).toBe("name: mine\n");
    expect(readFileSync(path("expression.tsv"), "utf8")).toBe(table);
  });
});
