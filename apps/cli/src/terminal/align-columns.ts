export function alignColumns(rows: string[][]): string[] {
  const widths = rows[0].map((_, column) =>
    rows.reduce((maxWidth, row) => Math.max(maxWidth, row[column].length), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join("  ")
      .trimEnd(),
  );
}
