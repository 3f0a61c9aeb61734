import { expect, it } from "vitest";
import { readGeneList } from "./read-gene-list";

const readList = (text) => readGeneList({ name: "list", bytes: Buffer.from(text) });

it.each([
  "ESR1\nAURKA\n",
  "\uFEFFGene Symbol\r\nESR1\r\n\r\nAURKA\r\nESR1",
  "# from table 2\ngene\nESR1\nAURKA\n",
  "Table 2\n\nid,symbol\nx2099,ESR1\nx6790,AURKA\n",
  "entrez,symbol\nx2099,ESR1\nx6790,AURKA\n",
  "ESR1\testrogen receptor 1\nAURKA\taurora kinase A\n",
  'gene,about\r\nESR1,"estrogen\r\nreceptor, 1"\r\n"AURKA\n",a 5" end\r\n',
  '"ESR1" \n"AURKA" \n',
  "```\nESR1\nAURKA\n```\n",
])("reads the genes of %j", async (text) => {
  expect(await readList(text)).toEqual({ genes: ["ESR1", "AURKA"], weights: [1, 1], unused: [] });
});

it("reads neither a dash for a missing value nor a strand as a direction", async () => {
  const text = "symbol,entrez,Gene strand\nESR1,2099,1\nAURKA,-,-1\n";
  expect(await readList(text)).toMatchObject({ weights: [1, 1] });
});

it.each([
  "ESR1\t-1\nAURKA\t1\n",
  "ESR1 -1\nAURKA 1\n",
  "symbol;p;coefficient\nESR1;0,1;-1,0\nAURKA;0,2;1,0\nTP53;0,3;0\n",
  "gene,direction\nESR1,Down\nAURKA,up\n",
  '"","gene","weight"\n"1","ESR1",-1\n"2","AURKA",1\n',
])("reads the weights of %j", async (text) => {
  expect(await readList(text)).toMatchObject({ genes: ["ESR1", "AURKA"], weights: [-1, 1] });
});

it("reads a single gene", async () => {
  expect((await readList("AURKA\n")).genes).toEqual(["AURKA"]);
});

it("reports a numeric column that is not used as weights", async () => {
  expect(await readList("gene\tp\nESR1\t0.01\n")).toMatchObject({ weights: [1], unused: ["p"] });
});

it.each([
  ["gene\tweight\nA\t1\nB\tNA\n", 3, /no weight/],
  ["A\t1\nB\t2\nA\t3\n", 3, /another weight/],
  ["ESR1, AURKA, PGR\n", 1, /only one line/],
  ["A\nB\t2\n", 2, /too many cells/],
  ["gene\tscore\nA\t0.4\nB\t-0.2\n", 1, /Column 2 .* up- and down-regulated/],
  ["gene;p;HR\nA;0,1;1,4\nB;0,1;0,6\n", 1, /Column 3/],
  ["gene,regulation\nA,up\nB,down\n", 1, /Column 2/],
  ["A\t1\nB\t2\nTotal\t3\n", 3, /Total/],
  ['gene,about,weight\nA,"two\n\nlines",1\nB,,NA\n', 5, /no weight/],
  ['gene\nA\n"B\nC"\n', 3, /line break/],
  ['gene\nA\n\n"B\nC\n', 4, /does not end in a quote/],
  ["", 1, /no genes/],
  ["gene\tweight\nA\t0\n", 1, /no genes/],
])("rejects %j", async (text, line, message) => {
  await expect(readList(text)).rejects.toMatchObject({
    problems: [{ line, message: expect.stringMatching(message) }],
  });
});
