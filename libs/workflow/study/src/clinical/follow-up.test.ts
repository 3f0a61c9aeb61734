import { createRange } from "@metafactor/matrix";
import { expect, it } from "vitest";
import { draftStudies } from "../drafting/draft";
import { formatDraft } from "../drafting/draft-text";
import { prepareSurvivalTable } from "../steps/survival-table";
import {
  createExpressionText,
  createNamedFile,
  prepareTestAnalysis,
  createSampleTable,
  createStudyYaml,
  formatTsv,
} from "../test/prepare";

const COLUMNS = {
  days_to_birth: "-9001 -9002 -9003 -9004 -9005 -9006 -9007 -9008",
  vital_status: "Dead Alive Dead Alive Alive Dead Dead Dead",
  days_to_death: "100 '-- 300 '-- '-- 600 700 '--",
  days_to_last_follow_up: "-5 200 '-- 400 500 30 '-- 50",
};
const EXPECTED_DAYS = [100, 200, 300, 400, 500, 600, 700];
const toDays = (years) => Array.from(years, (value) => Math.round(value * 365.25));
const readStudy = (time) =>
  prepareTestAnalysis(
    createStudyYaml(
      `outcome: { time: ${time}, unit: days, event: vital_status, eventValue: Dead }`,
    ),
    {
      "s.tsv": createSampleTable(COLUMNS),
    },
  );
const OUTCOME = { unit: "days", event: "vital_status", eventValue: ["Dead"] };

it("reads the first time column for events and the second for censored patients", async () => {
  const { outcomes } = await readStudy("[days_to_death, days_to_last_follow_up]");
  expect(toDays(outcomes.years)).toEqual(EXPECTED_DAYS);
  expect([...outcomes.events]).toEqual([1, 0, 1, 0, 0, 1, 1]);
});

it.each([["days_to_death,days_to_last_follow_up"], [["days_to_death", "days_to_last_follow_up"]]])(
  "reads two time columns in a single step, from %j",
  async (time) => {
    const file = createNamedFile("t.tsv", createSampleTable(COLUMNS));
    const { years, candidates } = await prepareSurvivalTable(file, { ...OUTCOME, time });
    expect([toDays(years), candidates.rowIds]).toEqual([EXPECTED_DAYS, ["days_to_birth"]]);
  },
);

it("reads a time column whose name has a comma", async () => {
  const file = createNamedFile("t.tsv", "id\tdays, total\te\tx\na\t400\t1\t1\nb\t500\t0\t2\n");
  const { years } = await prepareSurvivalTable(file, {
    time: "days, total",
    unit: "days",
    event: "e",
  });
  expect(toDays(years)).toEqual([400, 500]);
});

it("rejects a time that every censored patient lacks, and names the other column", async () => {
  await expect(readStudy("days_to_death")).rejects.toThrow(
    /line 5: .*missing for 3 of 3 censored patients.*`time: \[days_to_death, days_to_last_follow_up\]`/,
  );
});

it("rejects three time columns", async () => {
  await expect(readStudy("[a, b, c]")).rejects.toThrow(/outcome.time` has too many entries/);
});

/** 20 events and 20 censored patients, of whom `missingCounts[status]` have no time. */
function readWithMissingTimes(missingCounts) {
  const rows = [0, 1].flatMap((status) =>
    createRange(20).map((index) => [
      `s${status}_${index}`,
      index < missingCounts[status] ? "NA" : index + 1,
      status,
      index,
    ]),
  );
  const file = createNamedFile("t.tsv", formatTsv(["id", "t", "e", "x"], ...rows));
  return prepareSurvivalTable(file, { time: "t", unit: "years", event: "e" });
}

it("rejects or warns about missing times according to their association with status", async () => {
  await expect(readWithMissingTimes([0, 20])).rejects.toThrow(/20 of 20 patients with the event/);
  await expect(readWithMissingTimes([18, 1])).rejects.toThrow(/18 of 20 censored patients/);
  expect((await readWithMissingTimes([6, 0])).warnings.join()).toMatch(/6 of 20 censored/);
  expect((await readWithMissingTimes([6, 5])).warnings.join()).not.toMatch(/biases/);
});

it("drafts both time columns and the event's value", async () => {
  const files = { "x.tsv": createExpressionText(), "s.tsv": createSampleTable(COLUMNS) };
  const draft = await draftStudies(
    Object.entries(files).map(([name, text]) => createNamedFile(name, text)),
  );
  const { outcomes } = await prepareTestAnalysis(formatDraft(draft, String), files);
  expect(toDays(outcomes.years)).toEqual(EXPECTED_DAYS);
});
