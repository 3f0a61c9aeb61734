import { expect, it } from "vitest";
import { createShortNames } from "./short-names";

it("keeps only the directories that distinguish files", () => {
  const names = {
    "/home/me/a/raw/x.tsv": "a/raw/x.tsv",
    "..\\b\\raw\\x.tsv": "b/raw/x.tsv",
    "./c/x.tsv": "c/x.tsv",
    "x.tsv": "x.tsv",
    "c/y.tsv": "y.tsv",
    "..": "..",
  };
  expect(Object.fromEntries(createShortNames(Object.keys(names)))).toEqual(names);
});

it("handles the maximum number of files in a study", () => {
  const arrays = Array.from({ length: 10_000 }, (_, index) => `GSM${index}/array.CEL`);
  const paths = arrays.map((name) => `raw/${name}`);
  expect([...createShortNames(paths).values()]).toEqual(arrays);
});
