// Writes CEL and CDF files of a chip whose rows are probe sets, with perfect matches in even columns.
const encodeInteger = (value, size = 4) =>
  Buffer.from(Array.from({ length: size }, (_, index) => value >> (8 * index)));
const encodeBigEndian = (value) => encodeInteger(value).reverse();
const encodeFloat = (value) => Buffer.from(Float32Array.of(value).buffer);
const concatBytes = (...parts) =>
  Buffer.concat(parts.flat(Infinity).map((part) => Buffer.from(part)));
const createRange = (length) => Array.from({ length }, (_, index) => index);

export function createCelFiles(values, columns, chip = "Tiny") {
  const rows = values.length / columns;
  const header = `Cols=${columns}\nRows=${rows}\nDatHeader=[0..9] \x14 ${chip}.1sq \x14\n`;
  const cells = values.map(
    (value, index) =>
      `  ${index % columns}\t  ${Math.floor(index / columns)}\t${value}\t1.0\t 16\n`,
  );
  const encodeUtf16 = (text) => Buffer.from(text, "utf16le").swap16();
  const encodeWideString = (text) => [encodeBigEndian(text.length), encodeUtf16(text)];
  const encodeParameter = (name, value) => [
    encodeWideString(`affymetrix-${name}`),
    encodeBigEndian(value.length),
    value,
    encodeWideString("type"),
  ];
  const type = "affymetrix-calvin-intensity";
  const fileHeader = concatBytes(
    encodeBigEndian(type.length),
    type,
    encodeBigEndian(0),
    encodeWideString(""),
    encodeWideString("en"),
    encodeBigEndian(3),
    encodeParameter("array-type", encodeUtf16(chip)),
    encodeParameter("cel-rows", encodeBigEndian(rows)),
    encodeParameter("cel-cols", encodeBigEndian(columns)),
    encodeBigEndian(0),
  );
  const dataSetHeader = concatBytes(
    encodeBigEndian(0),
    encodeWideString("Intensity"),
    encodeBigEndian(0),
    encodeBigEndian(1),
    encodeWideString("Intensity"),
    encodeInteger(6, 1),
    encodeBigEndian(4),
    encodeBigEndian(values.length),
  );
  const groupOffset = 10 + fileHeader.length;
  return {
    text: concatBytes(
      `[CEL]\nVersion=3\n\n[HEADER]\n${header}\n[INTENSITY]\nNumberCells=${values.length}\nCellHeader=X\tY\tMEAN\tSTDV\tNPIXELS\n`,
      cells,
      "\n[MASKS]\nNumberCells=0\n",
    ),
    binary: concatBytes(
      [64, 4, rows, columns, values.length, header.length].map((value) => encodeInteger(value)),
      header,
      Buffer.alloc(24),
      values.map((value) => [encodeFloat(value), Buffer.alloc(6)]),
    ),
    calvin: concatBytes(
      encodeInteger(59, 1),
      encodeInteger(1, 1),
      encodeBigEndian(1),
      encodeBigEndian(groupOffset),
      fileHeader,
      encodeBigEndian(0),
      encodeBigEndian(groupOffset + 16),
      encodeBigEndian(1),
      encodeWideString(""),
      encodeBigEndian(groupOffset + 20 + dataSetHeader.length),
      dataSetHeader,
      values.map((value) => encodeFloat(value).reverse()),
    ),
  };
}

export function createCdfFiles(columns, rows) {
  const getBases = (x) => (x % 2 === 0 ? ["A", "T"] : ["T", "T"]);
  const formatUnitName = (y) => `set${y}_at`.padEnd(64, "\0");
  const units = createRange(rows).map((y) =>
    concatBytes(
      encodeInteger(1, 2),
      Buffer.alloc(5),
      encodeInteger(1),
      Buffer.alloc(13),
      encodeInteger(columns),
      Buffer.alloc(10),
      formatUnitName(y),
      createRange(columns).map((x) => [
        encodeInteger(0),
        encodeInteger(x, 2),
        encodeInteger(y, 2),
        encodeInteger(0),
        getBases(x),
      ]),
    ),
  );
  return {
    text: concatBytes(
      `[CDF]\nVersion=GC3.0\n\n[Chip]\nName=Tiny\nRows=${rows}\nCols=${columns}\nNumberOfUnits=${rows}\n`,
      createRange(rows).map((y) => [
        `\n[Unit${y}]\nUnitType=3\n\n[Unit${y}_Block1]\nName=set${y}_at\nNumCells=${columns}\nCellHeader=X\tY\tPBASE\tTBASE\n`,
        createRange(columns).map((x) => `Cell${x + 1}=${[x, y, ...getBases(x)].join("\t")}\n`),
      ]),
    ),
    binary: concatBytes(
      encodeInteger(67),
      encodeInteger(1),
      encodeInteger(columns, 2),
      encodeInteger(rows, 2),
      encodeInteger(rows),
      encodeInteger(0),
      encodeInteger(0),
      createRange(rows).map(formatUnitName),
      createRange(rows).map((y) => encodeInteger(24 + 68 * rows + y * units[0].length)),
      units,
    ),
  };
}
