import { expect, it } from "vitest";
import { readAnalysis } from "./read-analysis";

function collectProblems(yaml) {
  try {
    readAnalysis("a.yaml", yaml);
  } catch (error) {
    return error.problems.map(({ line, message, remedy }) => `${line} ${message} ${remedy}`);
  }
  return [];
}

it("lists every problem with its line and a remedy", () => {
  const yaml = `seed: one
studies:
  cohort:
    expresion: x.tsv
    samples: s.tsv
    outcome: { time: t, event: e }
    filter: { minMedain: 5 }
  other: { expression: y.tsv, normalize: [log] }
signatures:
  cohrt:
    terms: { a: { dose: 1 } }
    chains: 1
factors:
  studies: [cohort]
validation:
  studies:
    - other
    - cohort
metaSignature: {}
`;
  const expected = [
    /^1 `seed` cannot be "one". Give a/,
    /^3 `studies.cohort.expression` is missing/,
    /^4 Unknown key "expresion". Did you mean "expression"/,
    /^6 `studies.cohort.outcome.unit` is missing. Use one of "days"/,
    /^7 Unknown key "minMedain". Did you mean "minMedian"/,
    /^8 .*"log". Did you mean "log2"/,
    /^10 There is no study "cohrt". Did you mean "cohort"/,
    /^12 `signatures.cohrt.chains` cannot be 1. Give at least 2/,
    /^17 The study "other" has no outcome/,
    /^18 The model is fitted to "cohort"/,
    /^19 `metaSignature.studies` is missing/,
  ];
  expect(collectProblems(yaml)).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

const study = "studies:\n  a: { expression: x, samples: s }\n";

it.each([
  ["", /^1 The analysis is empty/],
  ["seed: 1\nseed: 2\n", /^2 This key appears twice/],
  ["studies:\n\ta: 1\n", /^2 .*Indent with spaces/],
  ["studies: *none\n", /^1 No anchor/],
  ["studies: &loop { a: *loop }\n", /levels deep/],
  [`${study}factors: { studies: [a] }`, /^3 The factor search has nothing to start from/],
  [`${study}factors: { studies: [a, a], anchors: X }`, /^3 .*"a" appears twice/],
  [`${study}factors: { studies: a, anchors: [X, X] }`, /^3 The anchor "X" appears twice/],
  [`${study}factors: { studies: a, anchors: X }\nsurvival: {}`, /^4 The study "a" has no outcome/],
  [
    `${study}  b: { expression: x, samples: s, outcome: { time: t, unit: days, event: e } }\nfactors: { studies: [a, b], anchors: X }`,
    /^4 The study "a" has no follow-up times and "b" has/,
  ],
  [`${study}validation: { studies: a }`, /^3 There is no model to validate/],
  ["studies:\n  a: { expression: x, normalize: [tmm] }", /^2 .*Follow tmm with log-cpm/],
  ["studies:\n  a: { expression: x, normalize: [rma, log2] }", /^2 .*only one of/],
  ["studies:\n  a: { expression: x, normalize: [quantile, log-cpm] }", /^2 .*log-cpm first/],
  ["studies:\n  a: { geo: ../GSE1 }", /^2 .*accession/],
])("rejects %j", (yaml, problem) => {
  expect(collectProblems(yaml)[0]).toMatch(problem);
});

it("reads any line ending, and no-break spaces", () => {
  const pasted = study.replaceAll("\n", "\r").replaceAll(" ", "\u00A0");
  expect(readAnalysis("a.yaml", pasted)).toEqual(readAnalysis("a.yaml", study));
});

it("rejects exponential alias expansion", () => {
  const levels = [1, 2, 3, 4, 5, 6, 7, 8, 9].map(
    (n) => `k${n}: &k${n} [${Array(9).fill(`*k${n - 1}`)}]`,
  );
  expect(collectProblems(["k0: &k0 x", ...levels].join("\n"))[0]).toMatch(/20000 values/);
});

it("rejects `favorable` with a time, and its omission where another study sets it", () => {
  const yaml = `studies:
  a: { expression: a.tsv, outcome: { event: response, favorable: true } }
  b: { expression: b.tsv, outcome: { event: Response } }
  c: { expression: c.tsv, outcome: { event: response, favorable: false } }
  d: { expression: d.tsv, outcome: { event: response, eventValue: PD } }
  e: { expression: e.tsv, outcome: { event: e, time: t, unit: days, favorable: true } }
`;
  expect(collectProblems(yaml)).toEqual([
    expect.stringMatching(/^3 The study "a" has the same `event` with `favorable: true`/),
    expect.stringMatching(/^6 `favorable: true` applies only to a binary outcome/),
  ]);
});
