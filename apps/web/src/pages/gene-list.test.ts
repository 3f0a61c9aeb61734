import { expect, it } from "vitest";
import { parseGeneList } from "./gene-list";

it.each([
  "PGK1 HLA-A",
  "PGK1, HLA-A; PGK1",
  "Gene symbol\r\nPGK1\r\nHLA-A\r\n",
  '# mine\nc("PGK1", "HLA-A")',
  '[1] "PGK1"  "HLA-A"',
  "['PGK1', 'HLA-A']",
])("reads the symbols of %j", (text) => {
  expect(parseGeneList(text)).toEqual({ genes: ["PGK1", "HLA-A"], weights: [] });
});

it.each([
  "PGK1\t1.5\nESR1\t-2",
  "gene,log fold change\nPGK1,1.5\nESR1,-2e0\n",
  "PGK1\t1,5\r\nESR1\t−2,0\r\n",
])("reads the weights of %j", (text) => {
  expect(parseGeneList(text)).toEqual({ genes: ["PGK1", "ESR1"], weights: [1.5, -2] });
});

it.each([
  ["PGK1 1\nESR1", "ESR1"],
  ["PGK1\nESR1 1", "PGK1"],
  ["PGK1 NA\nESR1 1", "PGK1 NA"],
  ["PGK1 1.5 0.01\nESR1 2 0.02", "PGK1 1.5 0.01"],
])("names the invalid line in %j", (text, line) => {
  expect(parseGeneList(text)).toContain(`“${line}”`);
});
