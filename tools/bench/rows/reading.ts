import { createReadStream, createWriteStream } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { readExpressionFile } from "@metafactor/formats";
import { createRange, computeSum } from "@metafactor/matrix";
import { RandomGenerator } from "@metafactor/mcmc";
import { formatNumber } from "../markdown";
import { timeInSubprocess } from "../measure";
import { withPeer } from "../peers/peer";
import { timeRExpression } from "../peers/r";
import { withTemporaryDirectory } from "../program";
import type { PeerProgram, BenchmarkResult, Benchmark } from "../benchmark";

const READ_DELIM: PeerProgram = { name: "read.delim", variable: "BENCH_R" };
const [FEATURES, SAMPLES] = [44_592, 251];
const CASES = [
  { rows: FEATURES, name: "paper.tsv" },
  { rows: FEATURES, name: "paper.tsv.gz" },
  { rows: 10 * FEATURES, name: "tenfold.tsv" },
];

export async function readMatrixFile(path: string) {
  const [{ matrix }] = await readExpressionFile({ name: path, open: () => createReadStream(path) });
  return { bytes: matrix.values.byteLength, total: computeSum(matrix.values) };
}

function* generateTable(rows: number): Generator<string> {
  const random = new RandomGenerator("reading");
  const lines = createRange(997).map(() =>
    createRange(SAMPLES)
      .map(() => (8 + 2 * random.drawNormal()).toFixed(4))
      .join("\t"),
  );
  yield `id\t${createRange(SAMPLES)
    .map((sample) => `GSM${sample}`)
    .join("\t")}\n`;
  for (let row = 0; row < rows; row++) yield `${row}_at\t${lines[row % lines.length]}\n`;
}

export default (() =>
  withTemporaryDirectory({}, async (directory): Promise<BenchmarkResult> => {
    const result = {
      header: ["Reading", "File", "CPU", "CPU a cell", "Memory", "Over the matrix's size"],
      rows: [] as string[][],
    };
    const comparisons = [];
    for (const { rows, name } of CASES) {
      const path = join(directory, name);
      const isGzipped = name.endsWith(".gz");
      if (isGzipped)
        await pipeline(generateTable(rows), createGzip({ level: 1 }), createWriteStream(path));
      else await pipeline(generateTable(rows), createWriteStream(path));
      const { output, cost } = await timeInSubprocess(readMatrixFile, path);
      const size = `${rows.toLocaleString("en")} × ${SAMPLES}${isGzipped ? ", gzipped" : ""}`;
      const formatMegabytes = (bytes: number) => `${formatNumber(bytes / 1e6)} MB`;
      result.rows.push([
        size,
        formatMegabytes((await stat(path)).size),
        `${formatNumber(cost.cpuSeconds)} s`,
        `${formatNumber((1e9 * cost.cpuSeconds) / (rows * SAMPLES))} ns`,
        formatMegabytes(cost.peakBytes),
        `${formatNumber(cost.peakBytes / output.bytes)}×`,
      ]);
      if (comparisons.length > 0) continue;

      const classes = `c("character", rep("numeric", ${SAMPLES}))`;
      const timed = `sum(as.matrix(read.delim(${JSON.stringify(path)}, row.names = 1, colClasses = ${classes})))`;
      const theirs = await withPeer(READ_DELIM, (rscript) =>
        timeRExpression(rscript, { inputs: {}, setup: "", timed }),
      );
      if (theirs && Math.abs(theirs.output[0] / output.total - 1) > 1e-9)
        throw new Error("R's sum of the values differs from metafactor's.");
      comparisons.push({
        work: `Reading text, ${size}`,
        ours: cost,
        peer: READ_DELIM,
        theirs: theirs?.cost,
      });
    }
    return { comparisons, tables: [result] };
  })) satisfies Benchmark;
