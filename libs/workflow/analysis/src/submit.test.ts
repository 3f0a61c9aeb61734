import { TokenRejectedError } from "@metafactor/errors";
import { expect, it } from "vitest";
import { analysisSchema } from "./analysis";
import { readAnalysis } from "./read-analysis";
import { locateKey } from "./source";
import { submitAnalysis } from "./submit";

const yaml = `studies:
  __proto__:
    expression: /home/me/cells/x.tsv
    samples: ../design.csv
  2024:
    expression: tumours/x.tsv
    samples: [clinic.tsv, ../design.csv]
    outcome: { time: t, unit: days, event: e, eventValue: 2 }
signatures:
  __proto__:
    chains: 3
    terms:
      24: { hours: [12, 24], treated: true }
      6: { value: dose }
factors: { studies: 2024, restarts: 2, gaussian: true }
`;

function submitYaml(upload = async (path) => ({ blob: String(path.length) })) {
  return submitAnalysis(readAnalysis("/home/me/trial.yaml", yaml), upload);
}

it("returns plain JSON, in the file's order and without paths", async () => {
  const analysis = await submitYaml();
  expect(analysis).toMatchObject({
    name: "trial",
    studies: [
      {
        name: "__proto__",
        expression: [{ name: "cells/x.tsv" }],
        samples: [{ name: "design.csv" }],
      },
      { name: "2024", outcome: { eventValue: ["2"] } },
    ],
    signatures: [
      {
        terms: [
          {
            name: "24",
            conditions: [
              { column: "hours", values: ["12", "24"] },
              { column: "treated", values: ["true"] },
            ],
          },
          { name: "6", value: "dose" },
        ],
        settings: { chains: 3 },
      },
    ],
    factors: { anchors: ["24", "6"], settings: { gaussian: true }, search: { restarts: 2 } },
    survival: { covariates: [] },
  });
  expect(JSON.stringify(analysis)).not.toMatch(/home|\.\./);
  expect(analysisSchema.parse(JSON.parse(JSON.stringify(analysis)))).toEqual(analysis);
  expect(locateKey(analysis.source, ["signatures", "__proto__", "terms", "6", "x"])).toEqual({
    file: "trial.yaml",
    line: 14,
  });
});

it("reports each missing file at its line, and rethrows other errors", async () => {
  const createFailingUpload = (code) => async (path) => {
    if (path.endsWith("x.tsv")) throw Object.assign(new Error("failed"), { code });
    return { blob: "a" };
  };
  await expect(submitYaml(createFailingUpload("ENOENT"))).rejects.toMatchObject({
    code: "input",
    problems: [{ line: 3 }, { line: 6 }],
  });
  await expect(submitYaml(createFailingUpload("ENOSPC"))).rejects.toMatchObject({ code: "ENOSPC" });
});

it.each([
  (analysis) => (analysis.factors.studies = ["absent"]),
  (analysis) => (analysis.studies[0].expression[0].ref.blob = "../x"),
  (analysis) => (analysis.studies[0].path = "x"),
])("rejects an invalid submitted analysis (%#)", async (corrupt) => {
  const analysis = await submitYaml();
  corrupt(analysis);
  expect(analysisSchema.safeParse(analysis).success).toBe(false);
});

it("rethrows an upload's authorization error without a file location", async () => {
  const error = new TokenRejectedError({ message: "A read token does not allow UploadBlob." });
  await expect(submitYaml(() => Promise.reject(error))).rejects.toBe(error);
});
