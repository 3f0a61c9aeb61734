import { MetafactorError } from "@metafactor/errors";
import { expect, test } from "vitest";
import { readAnalysis } from "./read-analysis";
import { resolveStoredAnalysis, submitAnalysis } from "./submit";

const factorsSection = "factors: { studies: a, anchors: PGK1 }\n";
const yaml = `studies:
  a: { expression: a.tsv, samples: s.tsv, select: { er: 1 }, outcome: { time: t, unit: years, event: e } }
  plain: { expression: b.tsv }
${factorsSection}`;
const original = await submitAnalysis(readAnalysis("analysis.yaml", yaml), async () => ({
  blob: "x",
}));

async function findStudy(requestedName) {
  const { name, ...definition } = original.studies.find(({ name }) => name === requestedName) ?? {};
  if (!name) throw new MetafactorError("not-found", [{ message: "There is no such study." }]);
  return { study: { name }, definitionJson: JSON.stringify(definition) };
}
const submitYaml = (studies, otherSections = factorsSection) =>
  resolveStoredAnalysis(`studies:\n  ${studies}\n${otherSections}`, findStudy);

test("a stored study gives the same submission as its files", async () => {
  const analysis = await submitYaml("a: { stored: a }\n  plain: { stored: plain }");
  const reusedStudies = ["a", "plain"];
  expect({ ...analysis, source: null }).toEqual({ ...original, source: null, reusedStudies });
});

test("`select` may restrict a stored study under another name", async () => {
  const { studies } = await submitYaml("b: { stored: a, select: { node: 0 } }", "");
  expect(studies[0].select.map(({ column }) => column)).toEqual(["er", "node"]);
});

test.each([
  ["a: { stored: b }", factorsSection, /line 2: There is no such study/],
  ["a: { stored: a, select: { node: 0 } }", factorsSection, /line 2: .*another name/],
  ["a: { stored: a, normalize: log2 }", factorsSection, /line 2: .*takes no `normalize`/],
  ["a: { stored: plain }", `${factorsSection}survival: { covariates: age }`, /"a" has no outcome/],
  ["a: { expression: /etc/hostname }", factorsSection, /Files cannot be read from here/],
  ["a: { geo: GSE1 }", factorsSection, /Files cannot be read from here/],
])("rejects %s", async (studies, otherSections, message) => {
  await expect(submitYaml(studies, otherSections)).rejects.toMatchObject({
    code: "input",
    message: expect.stringMatching(message),
  });
});
