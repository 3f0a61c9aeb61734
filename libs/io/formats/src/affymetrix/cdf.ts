// Affymetrix's chip definition files, as text and in the binary "XDA" form.
import { createInputError } from "@metafactor/errors";
import { readAllBytes, createCorruptFileError } from "../stream/bytes";
import { INPUT_LIMITS, type InputLimits } from "../limits";
import { copyString, forEachLine } from "../stream/text";
import type { DataFile } from "../types";
import { BinaryReader } from "./binary-reader";

export interface CdfFile {
  /** The chip name. Only text CDF files store it. */
  chip?: string;
  columns: number;
  rows: number;
  /** The expression units, each with the CEL indices of its perfect-match cells. */
  probeSets: { id: string; cells: number[] }[];
}

const COMPLEMENTARY_BASES = new Set(["AT", "TA", "CG", "GC"]);
const EXPRESSION_UNIT_TYPE = { text: "3", binary: 1 };

export async function readCdf(
  file: DataFile,
  limits: InputLimits = INPUT_LIMITS,
): Promise<CdfFile> {
  const { name } = file;
  const bytes = await readAllBytes(file, limits, "unpacked");
  const cdf =
    bytes[0] === 67 && bytes[1] === 0
      ? readBinaryCdf(new BinaryReader(name, bytes, true))
      : await readTextCdf(name, bytes, limits);
  const probeSets = cdf.probeSets.filter(({ cells }) => cells.length > 0);
  if (probeSets.length === 0) {
    const message = "This is not the CDF file of an expression array.";
    throw createInputError({
      file: name,
      message,
      remedy: "Use the CDF file of the arrays' chip type.",
    });
  }
  return { ...cdf, probeSets };
}

/** Adds cell (`x`, `y`) to the last probe set if `bases` (probe, target) are complementary. */
function addCell(
  cdf: CdfFile,
  file: string,
  x: number,
  y: number,
  bases: string,
  line?: number,
): void {
  const isInBounds = (index: number, size: number) =>
    Number.isInteger(index) && index >= 0 && index < size;
  if (!isInBounds(x, cdf.columns) || !isInBounds(y, cdf.rows))
    throw createCorruptFileError(file, "a cell lies outside its grid", line);
  if (COMPLEMENTARY_BASES.has(bases.toUpperCase()))
    cdf.probeSets.at(-1)?.cells.push(x + y * cdf.columns);
}

async function readTextCdf(name: string, bytes: Buffer, limits: InputLimits): Promise<CdfFile> {
  const cdf: CdfFile = { columns: 0, rows: 0, probeSets: [] };
  let [section, isExpressionUnit, units, cells] = ["", false, 0, 0];
  let fieldIndices: number[] = [];
  await forEachLine({ name, bytes }, limits, (text, line) => {
    if (text[0] === "[") {
      if (cells !== 0) throw createCorruptFileError(name, "the block above lacks cells", line);
      section = text.trim().replace(/\d+/g, "");
      if (section === "[Unit]") units--;
      return;
    }
    const key = text.slice(0, text.indexOf("="));
    const value = text.slice(key.length + 1).trim();
    if (section === "[Chip]") {
      if (key === "Name") cdf.chip = value;
      if (key === "Cols") cdf.columns = Number(value);
      if (key === "Rows") cdf.rows = Number(value);
      if (key === "NumberOfUnits") units = Number(value);
    } else if (section === "[Unit]" && key === "UnitType")
      isExpressionUnit = value === EXPRESSION_UNIT_TYPE.text;
    else if (section === "[Unit_Block]" && isExpressionUnit) {
      if (key === "Name") cdf.probeSets.push({ id: copyString(value), cells: [] });
      else if (key === "NumCells") cells = Number(value);
      else if (key === "CellHeader")
        fieldIndices = ["X", "Y", "PBASE", "TBASE"].map((field) =>
          value.split("\t").indexOf(field),
        );
      else if (/^Cell\d+$/.test(key)) {
        const parts = value.split("\t");
        const [x, y, probe, target] = fieldIndices.map((index) => parts[index]);
        if (!probe || !target) throw createCorruptFileError(name, "this cell has no bases", line);
        addCell(cdf, name, Number(x), Number(y), probe + target, line);
        cells--;
      }
    }
  });
  if (units !== 0 || cells !== 0)
    throw createCorruptFileError(
      name,
      "its unit and cell counts differ from those that it declares",
    );
  return cdf;
}

function readBinaryCdf(cursor: BinaryReader): CdfFile {
  cursor.skip(4);
  const version = cursor.readInteger();
  if (version !== 1) {
    const message = `This binary CDF file is of version ${version}, and only version 1 is read.`;
    throw createInputError({ file: cursor.file, message, remedy: "Give its text form." });
  }
  const cdf: CdfFile = {
    columns: cursor.readInteger(2),
    rows: cursor.readInteger(2),
    probeSets: [],
  };
  const [units, controls] = [cursor.readInteger(), cursor.readInteger()];
  // The reference sequence, the units' names, and the positions of the quality-control units.
  cursor.readBytes();
  cursor.skip(64 * units + 4 * controls);
  const positions = Array.from({ length: units }, () => cursor.readInteger());
  for (const position of positions.sort((a, b) => a - b)) {
    cursor.skip(position - cursor.offset);
    if (cursor.readInteger(2) !== EXPRESSION_UNIT_TYPE.binary) continue;
    cursor.skip(5);
    let blocks = cursor.readInteger();
    for (cursor.skip(9); blocks > 0; blocks--) {
      cursor.skip(4);
      let cells = cursor.readInteger();
      cursor.skip(10);
      cdf.probeSets.push({ id: cursor.readBytes(64).toString("latin1").split("\0")[0], cells: [] });
      for (; cells > 0; cells--) {
        const cell = cursor.readBytes(14);
        addCell(
          cdf,
          cursor.file,
          cell.readUInt16LE(4),
          cell.readUInt16LE(6),
          cell.toString("latin1", 12),
        );
      }
    }
  }
  return cdf;
}
