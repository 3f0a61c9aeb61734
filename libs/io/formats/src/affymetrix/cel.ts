// Affymetrix's CEL files: version 3 (text), version 4 (binary) and Command Console ("Calvin").
import { createInputError } from "@metafactor/errors";
import { readAllBytes, createCorruptFileError } from "../stream/bytes";
import { INPUT_LIMITS, type InputLimits } from "../limits";
import { forEachLine } from "../stream/text";
import type { DataFile } from "../types";
import { BinaryReader } from "./binary-reader";

export interface CelFile {
  /** The chip type, such as `HG-U133A`, if the file stores it. */
  chip?: string;
  columns: number;
  rows: number;
  /** Cell (x, y) has index x + y × columns. Masks and outliers are not applied, as in affy. */
  intensities: Float32Array;
}

export async function readCel(
  file: DataFile,
  limits: InputLimits = INPUT_LIMITS,
): Promise<CelFile> {
  const bytes = await readAllBytes(file, limits, "unpacked");
  const { name } = file;
  const cel =
    bytes[0] === 64
      ? readBinaryCel(new BinaryReader(name, bytes, true))
      : bytes[0] === 59
        ? readCalvinCel(new BinaryReader(name, bytes, false))
        : await readTextCel(name, bytes, limits);
  const { columns, rows, intensities } = cel;
  if (intensities.length === 0 || intensities.length !== columns * rows) {
    throw createCorruptFileError(
      name,
      `it has ${intensities.length} cells for a grid of ${columns} × ${rows}`,
    );
  }
  const invalidIndex = intensities.findIndex((value) => !(value >= 0 && value < Infinity));
  if (invalidIndex >= 0)
    throw createCorruptFileError(
      name,
      `the cell at ${invalidIndex % columns}, ${Math.floor(invalidIndex / columns)} has no intensity`,
    );
  return cel;
}

function parseChipType(header: string): string | undefined {
  return /([\w-]{1,100})\.1sq/.exec(header.slice(0, 10_000))?.[1];
}

async function readTextCel(name: string, bytes: Buffer, limits: InputLimits): Promise<CelFile> {
  const cel: CelFile = { columns: 0, rows: 0, intensities: new Float32Array() };
  let section = "";
  await forEachLine({ name, bytes }, limits, (text, line) => {
    if (text[0] === "[") {
      section = text.trim();
      if (section !== "[INTENSITY]") return;
      const cellCount = cel.columns * cel.rows;
      if (cel.intensities.length > 0 || !(cellCount > 0 && 6 * cellCount <= bytes.length)) {
        throw createCorruptFileError(name, "it is too small for the declared grid", line);
      }
      cel.intensities = new Float32Array(cellCount).fill(NaN);
    } else if (section === "[HEADER]") {
      const [, key, size] = /^(Cols|Rows)=(\d+)\s*$/.exec(text) ?? [];
      if (key) cel[key === "Cols" ? "columns" : "rows"] = Number(size);
      cel.chip ??= parseChipType(text);
    } else if (section === "[INTENSITY]" && !text.includes("=") && text.trim() !== "") {
      const [, x, y, mean] = /^\s*(\d+)\s+(\d+)\s+(\S+)\s+\S+\s+\d/.exec(text) ?? [];
      if (!(Number(x) < cel.columns && Number(y) < cel.rows))
        throw createCorruptFileError(name, "this is not a cell of its grid", line);
      cel.intensities[Number(x) + Number(y) * cel.columns] = Number(mean);
    }
  });
  if (section === "") {
    throw createInputError({
      file: name,
      message: "This is not a CEL file.",
      remedy: "Give only CEL files together.",
    });
  }
  return cel;
}

function readBinaryCel(cursor: BinaryReader): CelFile {
  cursor.skip(4);
  if (cursor.readInteger() !== 4) throw createCorruptFileError(cursor.file, "its version is not 4");
  const [first, second, cellCount] = [
    cursor.readInteger(),
    cursor.readInteger(),
    cursor.readInteger(),
  ];
  const header = cursor.readBytes().toString("latin1");
  // Skip the algorithm name and parameters, and the margin, outlier, mask and sub-grid counts.
  cursor.readBytes();
  cursor.readBytes();
  cursor.skip(16);
  // Writers differ in the order of the two dimensions, so read `Cols` from the text header.
  const columns = Number(/^Cols=(\d+)/m.exec(header)?.[1] ?? first);
  const rows = columns === first ? second : first;
  return {
    chip: parseChipType(header),
    columns,
    rows,
    intensities: cursor.readFloats(cellCount, 10),
  };
}

function readCalvinCel(cursor: BinaryReader): CelFile {
  const decodeUtf16 = (bytes: Buffer) => new TextDecoder("utf-16be").decode(bytes).split("\0")[0];
  const readString = () => decodeUtf16(cursor.readBytes(2 * cursor.readInteger()));
  function readParameters(): Map<string, Buffer> {
    const values = new Map<string, Buffer>();
    for (let remaining = cursor.readInteger(); remaining > 0; remaining--) {
      values.set(readString(), cursor.readBytes());
      readString();
    }
    return values;
  }

  cursor.skip(6);
  const firstGroupOffset = cursor.readInteger();
  if (cursor.readBytes().toString("latin1") !== "affymetrix-calvin-intensity") {
    const message = "This Command Console file does not hold one channel's intensities.";
    throw createInputError({
      file: cursor.file,
      message,
      remedy: "Give the CEL file of an expression array.",
    });
  }
  // Skip the file id, creation date and locale.
  cursor.readBytes();
  readString();
  readString();
  const header = readParameters();
  const readDimension = (name: string) =>
    new BinaryReader(
      cursor.file,
      header.get(`affymetrix-cel-${name}`) ?? Buffer.alloc(0),
      false,
    ).readInteger();

  cursor.offset = firstGroupOffset + 4;
  cursor.offset = cursor.readInteger();
  const dataOffset = cursor.readInteger();
  cursor.skip(4);
  const name = readString();
  readParameters();
  const fieldCount = cursor.readInteger();
  readString();
  const FLOAT = 6;
  if (name !== "Intensity" || fieldCount !== 1 || cursor.readInteger(1) !== FLOAT) {
    throw createCorruptFileError(cursor.file, "its first data set is not of intensities");
  }
  cursor.skip(4);
  const cellCount = cursor.readInteger();
  cursor.offset = dataOffset;
  const chip = header.get("affymetrix-array-type");
  return {
    chip: chip && decodeUtf16(chip),
    columns: readDimension("cols"),
    rows: readDimension("rows"),
    intensities: cursor.readFloats(cellCount, 4),
  };
}
