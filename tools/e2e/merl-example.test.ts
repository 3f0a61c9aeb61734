// Checks docs/examples/merl.yaml against synthetic GEO files with the same columns as the real
// ones.
import { once } from "node:events";
import { copyFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { createRange } from "@metafactor/matrix";
import { RandomGenerator, deriveSubstream } from "@metafactor/mcmc";
import { expect, it, onTestFinished, vi } from "vitest";
import { createSandbox } from "../../apps/cli/src/test/command";
import { createPlatformTable, createSeriesMatrix } from "../../libs/io/formats/src/test/samples";
import { repositoryRoot } from "../test/pages";

const { path, succeed } = createSandbox();
const random = new RandomGenerator(deriveSubstream(1, "merl"));
const drawChoice = (...values) => values[random.drawInteger(values.length)];
const drawYears = () => (1 + 10 * random.drawUniform()).toFixed(3);
const probes = createRange(40).map((index) => [
  `${200 + index}_at`,
  index === 0 ? "PGK1" : `GENE${index}`,
]);
const [miller, pawitan, sotiriou] = [100, 200, 300].map((first) =>
  createRange(30).map((index) => `GSM${first + index}`),
);

const createSeries = (ids, characteristics = {}) =>
  createSeriesMatrix({
    platform: "GPL96",
    ids,
    rows: probes.map(([probe]) => [probe, ...ids.map(() => (7 + random.drawNormal()).toFixed(4))]),
    about: [
      ["title", ...ids.map((id) => `Tumour ${id}`)],
      ...Object.entries(characteristics).map(([key, value]) => [
        "characteristics_ch1",
        ...ids.map(() => `${key}: ${value()}`),
      ]),
    ],
  });
const files = {
  "GSE3494-GPL96_series_matrix.txt.gz": createSeries(miller),
  "GSE1456-GPL96_series_matrix.txt.gz": createSeries(pawitan, {
    DEATH_BC: () => drawChoice(0, 1),
    SURV_DEATH: drawYears,
    ELSTON: () => drawChoice(1, 2, 3, 2, 3, "NA"),
  }),
  "GSE2990_series_matrix.txt.gz": createSeries(sotiriou),
  "GPL96.annot.gz": createPlatformTable("GPL96", probes),
};

function writeTable(name, separator, ids, columns) {
  const rows = ids.map((id, index) => Object.values(columns).map((cell) => cell(id, index)));
  const lines = [Object.keys(columns), ...rows].map((row) => row.map((cell) => `"${cell}"`));
  writeFileSync(path(name), lines.map((row) => `${row.join(separator)}\n`).join(""));
}

it("passes `check`", async () => {
  const server = createServer(({ url }, response) =>
    response.end(
      url.endsWith("/") ? Object.keys(files).join("\n") : gzipSync(files[basename(url)]),
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  vi.stubEnv("METAFACTOR_GEO_URL", `http://127.0.0.1:${server.address().port}`);
  vi.stubEnv("METAFACTOR_CACHE", path("cache"));

  copyFileSync(join(repositoryRoot, "docs/examples/merl.yaml"), path("merl.yaml"));
  writeTable("miller.csv", ",", miller, {
    "Patient ID": (_, index) => `X${index}B88`,
    "GEO Sample Accession #": (id) => id,
    "p53 seq mut status (p53+=mutant; p53-=wt)": () => drawChoice("p53+", "p53-"),
    "Elston histologic grade": (_, index) => (index === 0 ? "G?" : drawChoice("G1", "G2", "G3")),
    "ER status": () => drawChoice("ER+", "ER-"),
    "PgR status": () => drawChoice("PgR+", "PgR-"),
    "age at diagnosis": () => 40 + random.drawInteger(40),
    "tumor size (mm)": () => 10 + random.drawInteger(30),
    "Lymph node status": (_, index) => (index === 0 ? "LN?" : drawChoice("LN+", "LN-")),
    "DSS TIME (Disease-Specific Survival Time in years)": drawYears,
    "DSS EVENT (Disease-Specific Survival EVENT; 1=death from breast cancer, 0=alive or censored )":
      () => drawChoice(0, 1),
  });
  writeTable("GSE2990_suppl_info.txt", "\t", sotiriou, {
    geo_accn: (id) => id,
    "event.rfs": () => drawChoice(0, 1),
    "time.rfs": drawYears,
  });

  const { stdout, stderr } = await succeed("check merl.yaml --threads 1");
  expect(stdout).toMatch(/^miller.*^pawitan.*^sotiriou.*can be run/ms);
  expect(stderr).toMatch(/"node" is missing for 1 patient/);
});
