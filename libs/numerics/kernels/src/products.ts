import type { MatrixBlock, FloatArray } from "./block";

const TILE_ROW_COUNT = 64;

/** out = a bᵀ: the dot product of every row of `a` with every row of `b`. */
export function computeCrossProduct<V extends FloatArray>(
  out: MatrixBlock<V>,
  a: MatrixBlock<V>,
  b: MatrixBlock<V>,
): void {
  multiplyRows(out, a, b, a === b);
}

/** out = a bᵀ at half the cost of `computeCrossProduct`, for a result that is known to be symmetric. */
export function computeSymmetricProduct(out: MatrixBlock, a: MatrixBlock, b: MatrixBlock): void {
  assertShape(a.rows === b.rows);
  multiplyRows(out, a, b, true);
}

function multiplyRows(
  out: MatrixBlock<FloatArray>,
  a: MatrixBlock<FloatArray>,
  b: MatrixBlock<FloatArray>,
  symmetric: boolean,
) {
  assertShape(a.columns === b.columns && out.rows === a.rows && out.columns === b.rows);
  const { computeCrossProduct32, computeCrossProduct64 } = out.arena.kernels;
  const kernel = out.values instanceof Float32Array ? computeCrossProduct32 : computeCrossProduct64;
  kernel(
    out.address,
    out.rowBytes,
    a.address,
    a.rows,
    b.address,
    b.rows,
    a.rowBytes,
    Number(symmetric),
  );
}

/** out = weights b. Zero weights cost almost nothing. `out` must not overlap `b`. */
export function computeProduct<V extends FloatArray>(
  out: MatrixBlock<V>,
  weights: MatrixBlock<V>,
  b: MatrixBlock<V>,
): void {
  assertShape(weights.columns === b.rows && out.rows === weights.rows && out.columns === b.columns);
  const { arena } = out;
  const { computeProduct32, computeProduct64 } = arena.kernels;
  const kernel = out.values instanceof Float32Array ? computeProduct32 : computeProduct64;
  arena.withScope(() => {
    const list = arena.allocateBytes(16 * (b.rows + 1));
    const { address, rows, rowBytes } = weights;
    kernel(out.address, address, rows, rowBytes, b.address, b.rows, b.rowBytes, b.rowBytes, list);
  });
}

/** `computeProduct` for a `b` that exceeds the cache, which it reads once instead of once for each row of `weights`. */
export function computeTiledProduct(out: MatrixBlock, weights: MatrixBlock, b: MatrixBlock): void {
  assertShape(weights.columns === b.rows && out.rows === weights.rows && out.columns === b.columns);
  const { arena } = out;
  arena.withScope(() => {
    const part = arena.allocateBlock32(out.rows, out.columns);
    const list = arena.allocateBytes(16 * (TILE_ROW_COUNT + 1));
    out.values.fill(0);
    for (let first = 0; first < b.rows; first += TILE_ROW_COUNT) {
      arena.kernels.computeProduct32(
        part.address,
        weights.address + 4 * first,
        weights.rows,
        weights.rowBytes,
        b.address + first * b.rowBytes,
        Math.min(TILE_ROW_COUNT, b.rows - first),
        b.rowBytes,
        b.rowBytes,
        list,
      );
      addBlock(out, part);
    }
  });
}

/** Multiplies each column of `a` by its weight. */
export function scaleColumns(out: MatrixBlock, a: MatrixBlock, weights: MatrixBlock): void {
  assertShape(out.rows === a.rows && out.columns === a.columns && weights.columns === a.columns);
  out.arena.kernels.scaleColumns(out.address, a.address, a.rows, weights.address, a.rowBytes);
}

/** Adds weights[i] × `row` to each row i of `out`. */
export function addOuterProduct(out: MatrixBlock, weights: MatrixBlock, row: MatrixBlock): void {
  assertShape(out.rows === weights.columns && out.columns === row.columns);
  const { address, rows, rowBytes } = out;
  out.arena.kernels.addOuterProduct(address, rows, weights.address, 4, row.address, rowBytes);
}

/**
 * Updates `products` = H Hᵀ for adding weights[i] × row `source` to each row i of H.
 * weights[source] must be zero.
 */
export function shearProducts(products: MatrixBlock, weights: MatrixBlock, source: number): void {
  assertShape(products.rows === weights.columns && products.columns === weights.columns);
  const { address, rows, rowBytes } = products;
  const { addOuterProduct } = products.arena.kernels;
  addOuterProduct(address, rows, weights.address, 4, address + source * rowBytes, rowBytes);
  addOuterProduct(address, rows, address + 4 * source, rowBytes, weights.address, rowBytes);
}

/** out += factor × `a`. */
export function addBlock(out: MatrixBlock, a: MatrixBlock, factor = 1): void {
  assertShape(out.rows === a.rows && out.columns === a.columns);
  out.arena.kernels.addScaledRow(out.address, a.address, factor, out.values.byteLength);
}

/** Each column's sum of squares. */
export function sumColumnSquares({
  arena,
  address,
  rows,
  columns,
  rowBytes,
}: MatrixBlock): Float32Array {
  return arena.withScope(() => {
    const totals = arena.allocateBlock32(1, columns);
    arena.kernels.sumColumnSquares(totals.address, address, rows, rowBytes);
    return totals.getRow(0).slice();
  });
}

/** Subtracts each row's mean. */
export function centerRows(block: MatrixBlock): void {
  block.arena.kernels.centerRows(block.address, block.rows, block.columns, block.rowBytes);
}

function assertShape(matches: boolean): void {
  if (!matches) throw new RangeError("The matrices' shapes do not match.");
}
