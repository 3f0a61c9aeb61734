// Gibbs updates for many spike-and-slab regressions on one design, four variables to a vector.
// Each pointer is to the first variable of a tile that is `width` bytes long.
import { drawSlabPrecisions } from "./cauchy-slab";
import {
  loadConstant,
  computeExp,
  loadHalves,
  sumLanes,
  computeLog,
  multiplyAdd,
  loadOnes,
} from "./math";

const LIMITS = memory.data<f32>([-1e30, 1e-6]);

// @inline
function accumulate(address: usize, value: v128): void {
  v128.store(address, f32x4.add(v128.load(address), value));
}

// @inline
function addTotal(address: usize, value: v128): void {
  store<f64>(address, load<f64>(address) + sumLanes(value));
}

/**
 * Draws two terms' coefficients jointly, from their four possible inclusion patterns.
 *
 * `tables` holds, `tableBytes` apart, the coefficients, the cross-products, and the running sums of
 * the conditional probabilities and means; `first` and `second` are the terms' offsets within each.
 * `work` holds, `width` apart, each term's cross-product with the fit of all other terms, and a row
 * of uniform variates. `pair` holds the two terms' f32 parameters. A variable may use only the terms
 * whose index is below its `limit`. Zeros need no normal variates: returns the bytes of `normals` used.
 *
 * If `cauchy`, each variable has its own slabs, in six further rows of `work` (see cauchy-slab.ts).
 * It is a constant at each call, so the compiler removes its branches.
 */
// @inline
function drawPairGivenSlabs(
  cauchy: bool,
  tables: usize,
  tableBytes: usize,
  first: usize,
  second: usize,
  precision: usize,
  limit: usize,
  work: usize,
  width: usize,
  pair: usize,
  normals: usize,
): usize {
  let next = normals;
  const a = tables + first;
  const b = tables + second;
  const slab1 = work + 3 * width;
  const slab2 = work + 6 * width;
  for (let k: usize = 0; k < width; k += 16) {
    const w = v128.load(precision + k);
    const c1 = f32x4.mul(w, f32x4.sub(v128.load(a + tableBytes + k), v128.load(work + k)));
    const c2 = f32x4.mul(w, f32x4.sub(v128.load(b + tableBytes + k), v128.load(work + width + k)));

    const slabPrecision1 = cauchy ? v128.load(slab1 + k) : loadConstant(pair, 1);
    const slabPrecision2 = cauchy ? v128.load(slab2 + k) : loadConstant(pair, 5);
    const logOdds1 = cauchy ? v128.load(slab1 + width + k) : loadConstant(pair, 2);
    const logOdds2 = cauchy ? v128.load(slab2 + width + k) : loadConstant(pair, 6);

    // s is a posterior standard deviation and z a standardized mean: of each term alone, and (s3,
    // z3) of the second term when the first is included.
    const p2 = multiplyAdd(loadConstant(pair, 4), w, slabPrecision2);
    const s1 = f32x4.div(
      loadOnes(),
      f32x4.sqrt(multiplyAdd(loadConstant(pair, 0), w, slabPrecision1)),
    );
    const s2 = f32x4.div(loadOnes(), f32x4.sqrt(p2));
    const coupling = f32x4.mul(f32x4.mul(loadConstant(pair, 8), w), s1);
    const p3 = f32x4.pmax(f32x4.sub(p2, f32x4.mul(coupling, coupling)), slabPrecision2);
    const s3 = f32x4.div(loadOnes(), f32x4.sqrt(p3));
    const z1 = f32x4.mul(c1, s1);
    const z2 = f32x4.mul(c2, s2);
    const z3 = f32x4.mul(f32x4.sub(c2, f32x4.mul(coupling, z1)), s3);

    const limits = v128.load(limit + k);
    const allowed1 = f32x4.lt(loadConstant(pair, 3), limits);
    const allowed2 = f32x4.lt(loadConstant(pair, 7), limits);
    const prior1 = v128.bitselect(logOdds1, loadConstant(LIMITS, 0), allowed1);
    const prior2 = v128.bitselect(logOdds2, loadConstant(LIMITS, 0), allowed2);
    const log1 = multiplyAdd(f32x4.mul(z1, z1), loadHalves(), prior1);
    const log2 = multiplyAdd(f32x4.mul(z2, z2), loadHalves(), prior2);
    const log3 = f32x4.add(log1, multiplyAdd(f32x4.mul(z3, z3), loadHalves(), prior2));
    const maxLogWeight = f32x4.pmax(f32x4.pmax(log1, log2), f32x4.pmax(log3, f32x4.splat(0)));
    const factor1 = cauchy ? f32x4.mul(s1, v128.load(slab1 + 2 * width + k)) : s1;
    const factor2 = cauchy ? f32x4.mul(s2, v128.load(slab2 + 2 * width + k)) : s2;
    const factor3 = cauchy ? f32x4.mul(s3, v128.load(slab2 + 2 * width + k)) : s3;
    const only1 = v128.and(allowed1, f32x4.mul(factor1, computeExp(f32x4.sub(log1, maxLogWeight))));
    const only2 = v128.and(allowed2, f32x4.mul(factor2, computeExp(f32x4.sub(log2, maxLogWeight))));
    const joint = f32x4.mul(f32x4.mul(factor1, factor3), computeExp(f32x4.sub(log3, maxLogWeight)));
    const both = v128.and(v128.and(allowed1, allowed2), joint);
    const with1 = f32x4.add(only1, both);
    const withEither = f32x4.add(with1, only2);
    const total = f32x4.add(withEither, computeExp(f32x4.neg(maxLogWeight)));

    const inverseTotal = f32x4.div(loadOnes(), total);
    const mean3 = f32x4.mul(both, f32x4.mul(z3, s3));
    const mean1 = f32x4.mul(s1, f32x4.sub(f32x4.mul(with1, z1), f32x4.mul(coupling, mean3)));
    const mean2 = multiplyAdd(only2, f32x4.mul(z2, s2), mean3);
    accumulate(a + 2 * tableBytes + k, f32x4.mul(with1, inverseTotal));
    accumulate(b + 2 * tableBytes + k, f32x4.mul(f32x4.add(only2, both), inverseTotal));
    accumulate(a + 3 * tableBytes + k, f32x4.mul(mean1, inverseTotal));
    accumulate(b + 3 * tableBytes + k, f32x4.mul(mean2, inverseTotal));

    // The cumulative weights are in the order: first only, both, second only, neither.
    const u = f32x4.mul(v128.load(work + 2 * width + k), total);
    const in1 = f32x4.lt(u, with1);
    const in2 = v128.and(f32x4.ge(u, only1), f32x4.lt(u, withEither));
    const sd = v128.bitselect(s3, s2, in1);
    const center = v128.bitselect(z3, z2, in1);
    const draw2 = v128.and(in2, f32x4.mul(sd, f32x4.add(center, v128.load(next))));
    next += usize(v128.any_true(in2)) << 4;
    const center1 = f32x4.sub(z1, f32x4.mul(coupling, draw2));
    v128.store(a + k, v128.and(in1, f32x4.mul(s1, f32x4.add(center1, v128.load(next)))));
    next += usize(v128.any_true(in1)) << 4;
    v128.store(b + k, draw2);
  }
  return next - normals;
}

export function drawNormalPair(
  tables: usize,
  tableBytes: usize,
  first: usize,
  second: usize,
  precision: usize,
  limit: usize,
  work: usize,
  width: usize,
  pair: usize,
  normals: usize,
): usize {
  // prettier-ignore
  return drawPairGivenSlabs(false, tables, tableBytes, first, second, precision, limit, work, width, pair, normals);
}

export function drawCauchyPair(
  tables: usize,
  tableBytes: usize,
  first: usize,
  second: usize,
  precision: usize,
  limit: usize,
  work: usize,
  width: usize,
  pair: usize,
  normals: usize,
): usize {
  drawSlabPrecisions(tables + first, tables + second, tableBytes, precision, work, width, pair);
  // prettier-ignore
  return drawPairGivenSlabs(true, tables, tableBytes, first, second, precision, limit, work, width, pair, normals);
}

/** Adds a row's count of non-zero values and its sum of squares to two f64. */
export function accumulateRowTotals(row: usize, width: usize, totals: usize): void {
  let count = i32x4.splat(0);
  let squares = f32x4.splat(0);
  for (let k: usize = 0; k < width; k += 16) {
    const x = v128.load(row + k);
    count = i32x4.sub(count, f32x4.ne(x, f32x4.splat(0)));
    squares = multiplyAdd(x, x, squares);
  }
  addTotal(totals, f32x4.convert_i32x4_s(count));
  addTotal(totals + 8, squares);
}

/**
 * Draws noise precisions. The residual sum of squares is xᵀx − Σ βₖ (2 hₖᵀx − fittedₖ), where `fitted`
 * holds a row per term such that Σ βₖ fittedₖ = βᵀGβ. A variable's prior rate is `rate` times its
 * `trend`. Adds the sums of precision × trend and of its logarithm to two f64, and each variance to its
 * running sum.
 */
export function drawPrecision(
  coefficients: usize,
  cross: usize,
  stride: usize,
  terms: usize,
  fitted: usize,
  width: usize,
  sumOfSquares: usize,
  gammas: usize,
  rate: f32,
  trend: usize,
  precision: usize,
  varianceSum: usize,
  totals: usize,
): void {
  let total = f32x4.splat(0);
  let logTotal = f32x4.splat(0);
  for (let k: usize = 0; k < width; k += 16) {
    let explained = f32x4.splat(0);
    for (let term: usize = 0; term < terms; term++) {
      const c = v128.load(cross + term * stride + k);
      const reduction = f32x4.sub(f32x4.add(c, c), v128.load(fitted + term * width + k));
      explained = multiplyAdd(v128.load(coefficients + term * stride + k), reduction, explained);
    }
    // A difference below 10⁻⁶ xᵀx is rounding error. Padding lanes have a negative xᵀx.
    const squares = v128.load(sumOfSquares + k);
    const isVariable = f32x4.ge(squares, f32x4.splat(0));
    const residual = f32x4.pmax(
      f32x4.sub(squares, explained),
      f32x4.mul(squares, loadConstant(LIMITS, 1)),
    );
    const expected = v128.load(trend + k);
    const drawn = f32x4.div(
      v128.load(gammas + k),
      multiplyAdd(residual, loadHalves(), f32x4.mul(f32x4.splat(rate), expected)),
    );
    const w = v128.bitselect(drawn, loadOnes(), isVariable);
    v128.store(precision + k, v128.and(isVariable, w));
    accumulate(varianceSum + k, v128.and(isVariable, f32x4.div(loadOnes(), w)));
    const relative = f32x4.mul(w, expected);
    total = f32x4.add(total, v128.and(isVariable, relative));
    logTotal = f32x4.add(logTotal, computeLog(relative));
  }
  addTotal(totals, total);
  addTotal(totals + 8, logTotal);
}
