import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { createMatrixFromRows } from "@metafactor/matrix";

const values = JSON.parse(
  gunzipSync(readFileSync(new URL("reference.json.gz", import.meta.url))).toString(),
);

/** A new copy of a reference matrix written by tools/reference/normalize.R. */
export function loadReferenceMatrix(name) {
  const rows = values[name].map((row) => row.map((value) => value ?? NaN));
  return createMatrixFromRows(
    rows.map((_, i) => `g${i}`),
    rows[0].map((_, j) => `s${j}`),
    rows,
  );
}

/**
 * The maximum absolute error; NaN, which fails any comparison, if lengths or missing values differ.
 */
export function computeMaxAbsError(actual, name) {
  const expected = loadReferenceMatrix(name).values;
  const errors = expected.map((value, i) =>
    Object.is(value, actual[i]) ? 0 : Math.abs(value - actual[i]),
  );
  return actual.length === expected.length ? Math.max(...errors) : NaN;
}
