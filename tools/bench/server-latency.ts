// Times calls to `metafactor serve` and to a gateway, and pages in a browser.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { parseAddresses } from "@metafactor/api";
import { type NamedBytes, writeMatrix } from "@metafactor/formats";
import { type Matrix, computeMedian } from "@metafactor/matrix";
import { reserveFreePorts } from "@metafactor/stack";
import { openRemoteWorkspace } from "@metafactor/workspace";
import { launchBrowser } from "../test/browser";
import { withStack } from "./services-stack";

export type Timings = Record<string, number>;

const CALL_COUNT = 200;
const options = { reference: "discovery" };

export async function measureMedianSeconds(
  repeatCount: number,
  callback: () => Promise<unknown>,
): Promise<number> {
  const seconds: number[] = [];
  while (seconds.length < repeatCount) {
    const start = performance.now();
    await callback();
    seconds.push((performance.now() - start) / 1000);
  }
  return computeMedian(seconds);
}

/** `directory` must contain a workspace with a finished run, and that run's `results`. */
export async function timeServers(
  directory: string,
  model: NamedBytes,
  patient: Matrix,
): Promise<Timings> {
  const scoring = await withStack({ threads: 1 }, async ({ stack }) => {
    const token = (await readFile(stack.tokenFiles.read, "utf8")).trim();
    const { score, close } = await openRemoteWorkspace({
      addresses: parseAddresses(stack.address),
      token,
    });
    const sample = { name: "patient", values: patient.values };
    const { scorer } = await score({
      sample,
      scorer: { model, featureIds: patient.rowIds, options },
    });
    const expression = {
      name: "patient.tsv",
      bytes: Buffer.from([...writeMatrix(patient, "id")].join("")),
    };
    const timings = {
      "gRPC through a gateway: one sample's values": await measureMedianSeconds(CALL_COUNT, () =>
        score({ sample, scorer: scorer! }),
      ),
      "gRPC through a gateway: its file, and the model's": await measureMedianSeconds(9, () =>
        score({ model, expression, options }),
      ),
    };
    await close();
    return timings;
  });

  const [port, grpcPort] = await reserveFreePorts(2);
  const args = `serve --anyone --json --port ${port} --grpc-port ${grpcPort}`.split(" ");
  const server = spawn(process.execPath, [resolve("dist/metafactor.js"), ...args], {
    cwd: directory,
  });
  try {
    await once(createInterface(server.stdout), "line");
    return { ...scoring, ...(await timeServe(directory, `http://127.0.0.1:${port}`, grpcPort)) };
  } finally {
    server.kill();
    await once(server, "exit");
  }
}

async function timeServe(directory: string, baseUrl: string, grpcPort: number): Promise<Timings> {
  const server = await openRemoteWorkspace({ addresses: parseAddresses(`127.0.0.1:${grpcPort}`) });
  const timings: Timings = {};
  const id = await server.withApi(async ({ queries }) => {
    const { id } = (await queries.listSignatures({ kind: "factor" })).signatures[0].signature;
    const { loadings } = await queries.getSignature({ signature: id });
    const symbol = loadings.find((loading) => loading.symbol)!.symbol!;
    const getGeneOverHttp = async () =>
      (await fetch(`${baseUrl}/api/v1/GetGene?symbol=${symbol}`)).text();
    timings["gRPC to `serve`: a gene"] = await measureMedianSeconds(CALL_COUNT, () =>
      queries.getGene({ symbol }),
    );
    timings["HTTP to `serve`: a gene"] = await measureMedianSeconds(CALL_COUNT, getGeneOverHttp);
    return id;
  });
  await server.close();

  const browser = await launchBrowser();
  const page = await browser.newPage();
  const timePageLoad = (url: string, readySelector: string) =>
    measureMedianSeconds(5, async () => {
      await page.goto(url);
      await page.waitForSelector(readySelector);
    });
  timings["The explorer: a factor's page"] = await timePageLoad(
    `${baseUrl}/signatures/${id}`,
    "figure svg",
  );
  timings["The report, opened"] = await timePageLoad(
    pathToFileURL(join(directory, "results/report.html")).href,
    "svg",
  );
  await browser.close();
  return timings;
}
