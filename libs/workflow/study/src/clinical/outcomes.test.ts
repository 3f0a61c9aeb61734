import { expect, it } from "vitest";
import { prepareTestAnalysis, createSampleTable, createStudyYaml } from "../test/prepare";

const TIMES = "12 24 36 48 60 72 84 96";
const EVENTS = "1 0 1 0 0 0 1 0";
const read = (t, e, keys = "unit: months") =>
  prepareTestAnalysis(createStudyYaml(`outcome: { time: t, event: e, ${keys} }`), {
    "s.tsv": createSampleTable({ t, e }),
  });
const coded = (yes, no) => EVENTS.replace(/[01]/g, (digit) => (digit === "1" ? yes : no));

it.each([
  ["1.0", "0.0"],
  ["1:DECEASED", "0:LIVING"],
  ["TRUE", "FALSE"],
  ["yes", "No"],
  ["2", "1", "unit: months, eventValue: 2"],
  ["Dead", "Alive", "unit: months, eventValue: Dead"],
])("reads events as %s and %s", async (yes, no, keys) => {
  const { outcomes, summary } = await read(TIMES, coded(yes, no), keys);
  expect([outcomes.events.join(" "), outcomes.years.join(" ")]).toEqual([
    EVENTS,
    "1 2 3 4 5 6 7 8",
  ]);
  expect(summary.description.join()).toMatch(/3 events among 8/);
});

it("leaves out unknown outcomes, replaces a time of zero and censors", async () => {
  const { outcomes, warnings } = await read(
    "0 24 NA 48 60 72 84 96",
    "d a d Unknown a d d a",
    "unit: months, eventValue: d, censorAt: 72",
  );
  expect(outcomes.samples).toEqual(["s1", "s2", "s5", "s6", "s7", "s8"]);
  expect([outcomes.years.join(" "), outcomes.events.join(" ")]).toEqual([
    "1 2 5 6 6 6",
    "1 0 0 1 0 0",
  ]);
  expect(warnings).toMatch(/2 samples \("s3", "s4"\).*\n1 time of zero/);
});

it.each([
  [TIMES, coded(2, 1), undefined, /s.tsv, line 2, column e: .*eventValue/],
  [
    TIMES,
    coded("Dead", "Alive"),
    "unit: months, eventValue: Daed",
    /a.yaml, line 5: .*Did you mean "Dead"/,
  ],
  [TIMES.replace("24", "-1"), EVENTS, undefined, /s.tsv, line 3, column t: .*negative/],
  [TIMES.replace("96", "4000"), EVENTS, "unit: years", /line 9, column t: .*`days`/],
  [TIMES, coded(0, 0), undefined, /No sample has an event/],
  [TIMES.replace("24", "soon"), coded(2, 1), undefined, /"soon".*\n.*eventValue/],
])("rejects times %s with events %s", async (times, events, keys, message) => {
  await expect(read(times, events, keys)).rejects.toThrow(message);
});

it("warns when `eventValue` leaves several values as censored", async () => {
  const keys = "unit: months, eventValue: Dead";
  const mixed = await read(TIMES, "Dead Alive DOD Alive Alive Alive Dead Alive", keys);
  expect(mixed.warnings).toMatch(/censored: "Alive", "DOD"\./);
  expect((await read(TIMES, coded("Dead", "Alive"), keys)).warnings).toMatch(
    /^3 events are too few[^\n]*$/,
  );
});

it.each(["censorship", "censored", "CNSR", "alive"])(
  "requires `eventValue` if the event column is named %s",
  async (name) => {
    const files = { "s.tsv": createSampleTable({ t: TIMES, [name]: coded(0, 1) }) };
    const readWith = (keys) =>
      prepareTestAnalysis(createStudyYaml(`outcome: { time: t, unit: months, ${keys} }`), files);
    await expect(readWith(`event: ${name}`)).rejects.toThrow(/censoring indicator.*`eventValue`/);
    const { outcomes } = await readWith(`event: ${name}, eventValue: 0`);
    expect(outcomes.events.join(" ")).toBe(EVENTS);
  },
);

it("requires `eventValue` if a censoring indicator was renamed", async () => {
  const yaml = createStudyYaml(
    "outcome: { time: t, unit: months, event: e }\n    rename: { e: censor }",
  );
  const files = { "s.tsv": createSampleTable({ t: TIMES, censor: EVENTS }) };
  await expect(prepareTestAnalysis(yaml, files)).rejects.toThrow(
    /"censor" is named as a censoring indicator/,
  );
});

it("reads GDC's `'--` and other missing-value codes as a missing time or status", async () => {
  const { outcomes } = await read(
    "12 24 '-- unknown 60 72 84 96",
    "'-- not_reported Dead Alive Dead Alive Dead [Discrepancy]",
    "unit: months, eventValue: Dead",
  );
  expect([outcomes.samples, [...outcomes.events]]).toEqual([
    ["s5", "s6", "s7"],
    [1, 0, 1],
  ]);
});

it("warns of too few events, with or without times", async () => {
  const events = "0 1 0 0 0 0 0 0";
  expect((await read(TIMES, events)).warnings).toMatch(
    /^1 event is too few for a survival model.*inclusion probabilities mostly reflect the prior/,
  );
  const binary = await prepareTestAnalysis(createStudyYaml("outcome: { event: e }"), {
    "s.tsv": createSampleTable({ e: events }),
  });
  expect(binary.warnings).toMatch(/^1 patient with the event is too few/);
});

it("stores the complement of a favourable event, and counts the responders", async () => {
  const readResponse = (keys) =>
    prepareTestAnalysis(createStudyYaml(`outcome: { event: response${keys} }`), {
      "s.tsv": createSampleTable({ response: EVENTS }),
    });
  const favorable = await readResponse(", favorable: true");
  expect(favorable.outcomes.events.join(" ")).toBe(coded(0, 1));
  expect(favorable.summary.outcome.events).toBe(3);
  expect(favorable.summary.description.join()).toMatch(/3 responders among 8/);

  const undeclared = await readResponse("");
  expect(undeclared.outcomes.events.join(" ")).toBe(EVENTS);
  expect(undeclared.warnings).toMatch(/add `favorable: true`/);
  expect((await readResponse(", favorable: false")).warnings).not.toMatch(/favorable/);
});
