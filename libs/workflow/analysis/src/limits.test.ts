import { Alias } from "yaml";
import { expect, it, onTestFinished, vi } from "vitest";
import { checkCrossReferences } from "./cross-references";
import { resolveStoredAnalysis } from "./submit";
import { findNearestName } from "./suggest";
import { readYaml } from "./yaml";

const createList = (count, createItem) => Array.from({ length: count }, (_, i) => createItem(i));
const readValue = (text) => readYaml("a.yaml", text).value;

/** Counts the calls of a method during one test. */
function spyOnMethod(object, name) {
  const spy = vi.spyOn(object, name);
  onTestFinished(() => spy.mockRestore());
  return spy;
}

it.each([
  ["above a self-referring list", `? ${"k".repeat(90_000)}\n: &a [${"1,".repeat(100)}*a]`],
  ["above a long list", `? ${"k".repeat(60_000)}\n: [${"1,".repeat(100)}]`],
  ["that aliases repeat", `a: &a { ? ${"k".repeat(60_000)} : 1 }\nb: [${"*a,".repeat(100)}]`],
  ["as a value that aliases repeat", `a: &a ${"k".repeat(60_000)}\nb: [${"*a,".repeat(100)}]`],
])("rejects a long string %s", (_, text) => {
  expect(() => readValue(text)).toThrow(/line [12]: .*over 4000000 characters of key paths/);
});

it("resolves aliases without a traversal for each", () => {
  const resolve = spyOnMethod(Alias.prototype, "resolve");
  expect(readValue(`a: &a 1\nb: [${"*a,".repeat(1000)}]`).b).toEqual(Array(1000).fill(1));
  expect(resolve).toHaveBeenCalledTimes(0);
});

it("resolves an alias to the last anchor before it", () => {
  expect(readValue("[&a 1, &b [*a], &a 2, *a, *b]")).toEqual([1, [1], 2, 2, [1]]);
  expect(() => readValue("[*a, &a 1]")).toThrow('No anchor is called "a"');
});

it("finds a duplicate key without a scan for each key", () => {
  const some = spyOnMethod(Array.prototype, "some");
  const text = `${createList(1000, (index) => `k${index}: 1\n`).join("")}"k7": 2`;
  expect(() => readValue(text)).toThrow("line 1001, column 1: This key appears twice.");
  expect(some.mock.calls.length).toBeLessThan(100);
});

it.each(["[", "{a: ", "- ", "? "])(
  "rejects %j nested 20,000 times with the depth limit's message",
  (open) => {
    expect(() => readValue(open.repeat(20_000))).toThrow(/^a.yaml, line 1: .*20 levels deep/);
  },
);

it("accepts 20 levels, and rejects 21", () => {
  const createNestedList = (depth) => `${"[".repeat(depth)}1${"]".repeat(depth)}`;
  expect(readValue(createNestedList(20))).toEqual(JSON.parse(createNestedList(20)));
  expect(() => readValue(createNestedList(21))).toThrow("20 levels deep");
});

it.each(["", "%YAML 1.1\n---\n"])("expands no merge key or ordered map after %j", (directive) => {
  const { b, c } = readValue(`${directive}a: &a { k: 1 }\nb: { <<: *a }\nc: !!omap [k: 1]`);
  expect([Object.values(b), c]).toEqual([[{ k: 1 }], [{ k: 1 }]]);
});

it("rejects a second document", () => {
  expect(() => readValue("a: 1\n---\nb: 1")).toThrow(/line 2.*Keep one analysis in a file/);
});

it("rejects too many studies before any lookup", async () => {
  const findStudy = vi.fn();
  const text = `studies: {${createList(201, (index) => `s${index}: { stored: x }`)}}`;
  await expect(resolveStoredAnalysis(text, findStudy)).rejects.toThrow(/201 entries.*at most 200/);
  expect(findStudy).toHaveBeenCalledTimes(0);
});

it("reports at most 100 unreadable files", async () => {
  const text = `studies: { a: { expression: [${createList(500, (index) => `f${index}`)}] } }`;
  const error = await resolveStoredAnalysis(text, vi.fn()).catch((error) => error);
  expect(error.problems).toHaveLength(100);
});

it("computes suggestions for at most 100 unknown studies", () => {
  const toLowerCase = spyOnMethod(String.prototype, "toLowerCase");
  const issues = checkCrossReferences({
    studies: createList(10, (index) => ({ name: `study${index}` })),
    signatures: [],
    factors: { studies: createList(2000, (index) => `study${index}x`), anchors: ["A"] },
  });
  expect(toLowerCase.mock.calls.length).toBeLessThanOrEqual(100 * 10 * 2);
  expect(issues).toHaveLength(100);
  expect(issues[0].remedy).toBe('Did you mean "study0"?');
});

it("computes no edit distance for a name of over 200 characters", () => {
  const name = "k".repeat(200);
  expect([findNearestName(name, [`${name}x`]), findNearestName(`${name}x`, [name])]).toEqual([
    `${name}x`,
    undefined,
  ]);
});
