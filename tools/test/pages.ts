// Extracts code blocks, commands and links from the documentation, for tests.
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";

export const repositoryRoot = resolve(import.meta.dirname, "../..");

export const documentationPages = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync(join(repositoryRoot, "docs"), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

const FENCED_BLOCK = /^```(\w*)\n(.*?)^```$/gms;
const readPage = (page) => readFileSync(join(repositoryRoot, page), "utf8");
const readProse = (page) => readPage(page).replace(FENCED_BLOCK, "");

export function extractCodeBlocks(page, language) {
  return [...readPage(page).matchAll(FENCED_BLOCK)].flatMap(([, tag, code]) =>
    tag === language ? code : [],
  );
}

/** Returns the arguments of each line of `text` that invokes `metafactor`. */
export function extractCommands(text) {
  const lines = text
    .replaceAll("\\\n", " ")
    .matchAll(/^ *(?:\w+=\S+ +)*(?:npx )?metafactor (.*)$/gm);
  return [...lines].map(([, args]) => args.replace(/ +[#|>&].*/, "").trim());
}

/** Returns the commands in the shell blocks, indented blocks and code spans of `page`. */
export function findMentionedCommands(page) {
  const prose = readProse(page);
  const spans = [...prose.matchAll(/`([^`\n]+)`/g)].map(([, code]) => code);
  return extractCommands(
    [...extractCodeBlocks(page, "sh"), ...(prose.match(/^ {4}.*/gm) ?? []), ...spans].join("\n"),
  );
}

export function extractLinks(page) {
  const targets = [...readProse(page).matchAll(/\]\(([^)\s]+)\)/g)].map(([, target]) => target);
  return targets.filter((target) => !/^https?:/.test(target));
}

/** Returns the heading anchors of `page`, as GitHub generates them. */
export function extractAnchors(page) {
  return [...readProse(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}
