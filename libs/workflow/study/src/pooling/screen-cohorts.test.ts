import { readFileSync } from "node:fs";
import { readAnalysis, submitAnalysis } from "@metafactor/analysis";
import { createInlineRunner } from "@metafactor/task";
import { describe, expect, it } from "vitest";
import { hasSharedDirectory, resolveSharedPath } from "../../../../../tools/test/shared";
import { prepareStudies } from "../prepare-studies";

const study = (name, time, unit, event) => `
  ${name}:
    expression: ${name}/expression.tsv.gz
    features: ${name}/features.tsv
    samples: ${name}/samples.tsv
    outcome: { time: ${time}, unit: ${unit}, event: ${event} }`;

const YAML = `studies: ${study("vantveer2002", "followup_years", "years", "metastases")}
${study("nki272", "dmfs_days", "days", "dmfs_event")}
${study("sotiriou2003", "RFS.days", "days", "Relapse.")}
metaSignature: { studies: [vantveer2002, nki272, sotiriou2003] }`;

describe.skipIf(!hasSharedDirectory)("real cohorts", () => {
  it("share the patients that are marked as shared, and one more whose records agree", async () => {
    const lines = readFileSync(resolveSharedPath("data/nki272/samples.tsv"), "utf8")
      .trimEnd()
      .split("\n");
    const [header, ...rows] = lines.map((line) => line.split("\t"));
    const marker = header.indexOf("same_as_vantveer2002");
    const known = rows
      .map((row) => `${row[marker]},${row[0]}`)
      .filter((x) => x.startsWith("Sample"));
    const blind = [header, ...rows].map((row) => row.toSpliced(marker, 1).join("\t")).join("\n");

    const { run, load, save } = createInlineRunner();
    const analysis = await submitAnalysis(readAnalysis("a.yaml", YAML), (path) =>
      save(
        path === "nki272/samples.tsv"
          ? Buffer.from(blind)
          : readFileSync(resolveSharedPath("data", path)),
      ),
    );
    const { duplicates } = await prepareStudies(run, analysis);
    const matches = (await load(duplicates)).flatMap(({ matches }) => matches);
    const others = matches.filter(({ samples }) => !known.includes(samples.join()));
    expect(known).toHaveLength(62);
    expect(matches.length - others.length).toBeGreaterThanOrEqual(55);
    // The reference labels use a correlation threshold of 0.4, and this pair is just below it.
    expect(others).toMatchObject([{ evidence: "both", agreeing: ["age", "size", "grade"] }]);
  });
});
