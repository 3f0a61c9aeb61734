import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { readAnalysis } from "@metafactor/analysis";
import { transformSync } from "esbuild";
import { beforeAll, describe, expect, it } from "vitest";
import { readTsv, createSandbox } from "../../apps/cli/src/test/command";
import {
  extractAnchors,
  extractCodeBlocks,
  extractCommands,
  extractLinks,
  findMentionedCommands,
  documentationPages,
  repositoryRoot,
} from "../test/pages";
import { writeTinyStudies } from "../test/tiny-studies";

const { path, succeed } = createSandbox();
const getShellCommands = (page) => extractCommands(extractCodeBlocks(page, "sh").join("\n"));

describe("links", () => {
  it.each(documentationPages)("of %s resolve", (page) => {
    const broken = extractLinks(page).filter((link) => {
      const [file, anchor] = link.split("#");
      const target = file ? join(dirname(page), file) : page;
      return (
        !existsSync(join(repositoryRoot, target)) ||
        (anchor && !extractAnchors(target).includes(anchor))
      );
    });
    expect(broken).toEqual([]);
  });

  it("lead from the README to every page", () => {
    expect(documentationPages.filter((page) => !extractLinks("README.md").includes(page))).toEqual([
      "README.md",
    ]);
  });
});

describe("the help", () => {
  /** Help texts by subcommand path. The empty string is the top-level command. */
  const helpTexts = new Map();
  async function collectHelp(command) {
    const { stdout } = await succeed(`${command} --help`.trim());
    helpTexts.set(command, stdout);
    const listed = stdout.split(/^Commands:$/m)[1]?.split("\n\n")[0];
    for (const name of listed?.match(/(?<=^ {2})[a-z-]+/gm) ?? []) {
      if (name !== "help") await collectHelp(`${command} ${name}`.trim());
    }
  }
  beforeAll(() => collectHelp(""), 300_000);

  /** Returns the unknown subcommands and flags in `line`. An upper-case word is a placeholder. */
  function findUnknownArguments(line) {
    const words = line.split(/ +/);
    let command = "";
    while (/^Commands:$/m.test(helpTexts.get(command)) && /^[a-z]/.test(words[0] ?? "")) {
      command = `${command} ${words.shift()}`.trim();
      if (!helpTexts.has(command)) return [`${command} in: ${line}`];
    }
    const flags = helpTexts.get(command).match(/(?<=^ {2}(-\w, )?)--[a-z-]+/gm);
    const usedFlags = words.flatMap((word) => word.match(/^--[a-z-]+/) ?? []);
    return usedFlags.filter((flag) => !flags.includes(flag)).map((flag) => `${flag} in: ${line}`);
  }

  it("has an example for every command, which uses that command's own flags", () => {
    expect([...helpTexts.keys()]).toEqual(expect.arrayContaining(["run", "serve", "query gene"]));
    for (const [command, help] of helpTexts) {
      const examples = extractCommands(help.split(/^Examples?:$/m)[1] ?? "");
      expect(
        examples.some((line) => line.startsWith(command)),
        command,
      ).toBe(true);
      expect(examples.flatMap(findUnknownArguments)).toEqual([]);
    }
  });

  it("describes every flag", () => {
    const undescribedFlags = [...helpTexts.values()]
      .join("")
      .match(/^ {2}--[a-z-]+( <\w+>)? *(\(default.*)?$/gm);
    expect(undescribedFlags).toBeNull();
  });

  it("has every command and flag that the manual shows", () => {
    const lines = documentationPages.flatMap(findMentionedCommands);
    expect(lines.length).toBeGreaterThan(30);
    expect(lines.flatMap(findUnknownArguments)).toEqual([]);
  });

  it("has no command that docs/commands.md omits", () => {
    const page = readFileSync(join(repositoryRoot, "docs/commands.md"), "utf8");
    const names = [...helpTexts.keys()].filter((name) => /^\S+$/.test(name));
    expect(names.filter((name) => !new RegExp(`\`${name}[ \`]`).test(page))).toEqual([]);
  });
});

it("shows only analysis files that are valid", () => {
  const files = documentationPages.flatMap((page) =>
    extractCodeBlocks(page, "yaml")
      .filter((text) => /^studies:/m.test(text) && /^(factors|metaSignature):/m.test(text))
      .map((text) => readAnalysis(page, text)),
  );
  expect(files.length).toBeGreaterThan(2);
});

describe("the tutorial", () => {
  beforeAll(async () => {
    writeTinyStudies(path("data"));
    for (const line of getShellCommands("docs/tutorial.md")) {
      // `serve` does not exit. package.test.ts covers it.
      if (line === "serve") continue;
      await succeed(line);
      if (!line.startsWith("init")) continue;
      expect(readFileSync(path("analysis.yaml"), "utf8")).toMatch(/data\/cells.tsv.*# FILL IN/s);
      writeFileSync(path("analysis.yaml"), extractCodeBlocks("docs/tutorial.md", "yaml")[0]);
    }
  }, 600_000);

  it("includes the README's commands, and produces a report and risk scores", () => {
    expect(getShellCommands("docs/tutorial.md")).toEqual(
      expect.arrayContaining(getShellCommands("README.md")),
    );
    const { results } = JSON.parse(readFileSync(path("results/summary.json"), "utf8"));
    expect(results.factors.factors[0].label).toBe("hypoxia");
    expect(results.meanConcordance).toBeGreaterThan(0.7);
    expect(existsSync(path("results/report.html"))).toBe(true);
    expect(readTsv(path("scored/risk.tsv")).column("risk").filter(Number.isFinite)).toHaveLength(
      24,
    );
  });

  it("produces a model that the `project` examples of docs/commands.md can use", async () => {
    const lines = getShellCommands("docs/commands.md").filter((line) =>
      line.startsWith("project "),
    );
    for (const line of lines) await succeed(line);
    expect(readTsv(path("next/risk.tsv"))).toMatchObject({ ids: ["P1"] });
    expect(readTsv(path("next/risk.tsv")).rows).toEqual(readTsv(path("scored/risk.tsv")).rows);
    for (const directory of ["next", "local", "next-local"]) {
      const text = readFileSync(path(`${directory}/risk.tsv`), "utf8");
      expect(text).toMatch(
        /^sample\trisk\tsurvival_5y\tpercentile\trisk_group\n\S+\t\S+\t0\.\d+\t[\d.]+\t(low|high)\n/,
      );
    }
  });

  it("produces the files that the examples of docs/library.md need", async () => {
    mkdirSync(path("node_modules"));
    symlinkSync(repositoryRoot, path("node_modules/metafactor"));
    let printed = "";
    for (const block of extractCodeBlocks("docs/library.md", "ts")) {
      writeFileSync(path("example.mjs"), transformSync(block, { loader: "ts" }).code);
      printed += (await promisify(execFile)(process.execPath, ["example.mjs"], { cwd: path() }))
        .stdout;
    }
    expect(printed).toMatch(/report.html 0\.\d.*N1 -?\d.*nodal_status.*absent.tsv There is no/s);
    expect(readTsv(path("steps/probability.tsv")).column("hypoxia")[0]).toBeGreaterThan(0.99);
    expect(readTsv(path("steps/scores.tsv")).ids).toHaveLength(44);
  }, 300_000);
});
