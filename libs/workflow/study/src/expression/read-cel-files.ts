import { createInputError } from "@metafactor/errors";
import {
  detectFormat,
  readCdf,
  readCel,
  deriveSampleId,
  type CdfFile,
  type CelFile,
  type DataFile,
} from "@metafactor/formats";
import { correctBackground, summarizeProbeSets } from "@metafactor/normalize";
import { allocateMatrix } from "./combine-checks";
import type { ExpressionData, ReadingOptions } from "./expression";
import { formatCount, type DiagnosticCollector } from "../diagnostics/diagnostics";
import { ProblemCollector } from "../diagnostics/problems";

const RMA = "`normalize: [rma]` and `cdf` (in a single step, `--normalize rma --cdf FILE`)";

/**
 * Applies RMA to CEL files. Reads one file at a time, and retains only its perfect-match
 * intensities.
 */
export async function readCelFiles(
  files: DataFile[],
  options: ReadingOptions,
  notes: DiagnosticCollector,
): Promise<ExpressionData> {
  const file = files[0].name;
  if ((options.format ?? (await detectFormat(files[0]))) !== "cel") {
    throw createInputError({ file, message: "This is not a CEL file.", remedy: `Remove ${RMA}.` });
  }
  if (!options.cdf || !options.normalize?.includes("rma")) {
    throw createInputError({
      file,
      message: "A CEL file holds probes, not genes.",
      remedy: `Give ${RMA}.`,
    });
  }
  const cdf = await readCdf(options.cdf);
  const cells = cdf.probeSets.flatMap(({ cells }) => cells);
  const ids = files.map(({ label, name }) => label ?? deriveSampleId(name));
  const probes = allocateMatrix(
    file,
    cells.map(() => ""),
    ids,
  );

  let chip: string | undefined;
  const problems = new ProblemCollector();
  async function add(file: DataFile, j: number) {
    const createError = (message: string, remedy: string) =>
      createInputError({ file: file.name, message, remedy });
    if (ids.indexOf(ids[j]) < j)
      throw createError(`An earlier file is also called ${ids[j]}.`, "Rename or remove one.");
    const cel = await readCel(file);
    chip ??= cel.chip;
    const mismatch =
      (cel.chip ?? chip) !== chip ? `the first file is of ${chip}` : describeMismatch(cel, cdf);
    if (mismatch) {
      const message = `This array is of ${cel.chip ?? "a chip"} (${cel.columns} × ${cel.rows}), but ${mismatch}.`;
      throw createError(
        message,
        "Give a study the CEL files of one chip, with that chip's CDF file.",
      );
    }
    const values = Float64Array.from(cells, (cell) => cel.intensities[cell]);
    if (!correctBackground(values))
      throw createError(
        "This array's intensities vary too little to estimate the background.",
        "Remove it.",
      );
    values.forEach((value, probe) => (probes.values[probe * ids.length + j] = value));
  }
  for (const [j, celFile] of files.entries()) await add(celFile, j).catch(problems.addError);
  problems.throwIfAny();

  notes.addInfo(
    `RMA of ${formatCount(ids.length, `${chip ?? "CEL"} array`)}, from ${formatCount(cells.length, "perfect-match probe")}`,
  );
  const matrix = summarizeProbeSets(
    probes,
    cdf.probeSets.map(({ id, cells }) => ({ id, size: cells.length })),
  );
  const names = files.map(({ name }) => name);
  return { matrix, file, transposed: false, getLocation: (_, sample) => ({ file: names[sample] }) };
}

function describeMismatch(cel: CelFile, cdf: CdfFile): string | undefined {
  if (cel.columns !== cdf.columns || cel.rows !== cdf.rows)
    return `the CDF file is of ${cdf.columns} × ${cdf.rows}`;
  // A custom CDF file appends a suffix to the chip name, as in HGU133A_Hs_ENTREZG.
  const normalizeName = (name: string) => name.toLowerCase().replace(/[^a-z\d]/g, "");
  return cel.chip && cdf.chip && !normalizeName(cdf.chip).startsWith(normalizeName(cel.chip))
    ? `the CDF file is of ${cdf.chip}`
    : undefined;
}
