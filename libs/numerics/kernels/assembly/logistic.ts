// Logistic regression on one variable, in f64, two samples at a time. A sample's loss is log(1 +
// e^η) − y η. Arrays are padded to an even length, and the padding lane is masked.
import { addProduct, computeExp, evaluateLine, sumLanes } from "./math64";

/** The order of the Taylor series. */
const ORDER: usize = 8;
const TERMS: usize = ORDER + 1;
const MAX_NEWTON_STEPS = 6;
/** Convergence tolerance on the Newton step. The remaining error is about its square. */
const STEP_TOLERANCE: f64 = 1e-4;

// @inline
function getActiveLanes(first: usize, count: usize): v128 {
  return i64x2.replace_lane(i64x2.splat(-1), 1, first + 1 < count ? -1 : 0);
}

// @inline
function computePositivePart(eta: v128): v128 {
  return f64x2.pmax(eta, f64x2.splat(0));
}

/** The logistic function of `eta`. `odds` is e^−|η|. */
// @inline
function computeProbability(eta: v128, odds: v128): v128 {
  const one = f64x2.splat(1);
  const numerator = v128.bitselect(one, odds, f64x2.ge(eta, f64x2.splat(0)));
  return f64x2.div(numerator, f64x2.add(one, odds));
}

/** out = the sums of log(1 + e^η), p, p x, w, w x and w x², where w = p (1 − p). */
export function computeLogisticSums(out: usize, xs: usize, count: usize, a: f64, b: f64): void {
  const one = f64x2.splat(1);
  let linear = f64x2.splat(0), p0 = linear, p1 = linear, w0 = linear, w1 = linear, w2 = linear; // prettier-ignore
  let logs: f64 = 0;
  // Each factor is at most 2, so a product of 512 cannot overflow and needs only one logarithm.
  for (let start: usize = 0; start < count; start += 512) {
    let product = one;
    for (let i = start; i < min(count, start + 512); i += 2) {
      const active = getActiveLanes(i, count);
      const x = v128.load(xs + 8 * i);
      const eta = evaluateLine(x, a, b);
      const odds = computeExp(f64x2.neg(f64x2.abs(eta)));
      const p = v128.and(computeProbability(eta, odds), active);
      const w = f64x2.mul(p, f64x2.sub(one, p));
      const wx = f64x2.mul(w, x);
      linear = f64x2.add(linear, v128.and(computePositivePart(eta), active));
      product = addProduct(product, product, v128.and(odds, active));
      p0 = f64x2.add(p0, p);
      p1 = addProduct(p1, p, x);
      w0 = f64x2.add(w0, w);
      w1 = f64x2.add(w1, wx);
      w2 = addProduct(w2, wx, x);
    }
    logs += Math.log(f64x2.extract_lane(product, 0) * f64x2.extract_lane(product, 1));
  }
  store<f64>(out, logs + sumLanes(linear));
  store<f64>(out, sumLanes(p0), 8);
  store<f64>(out, sumLanes(p1), 16);
  store<f64>(out, sumLanes(w0), 24);
  store<f64>(out, sumLanes(w1), 32);
  store<f64>(out, sumLanes(w2), 40);
}

/** The Taylor coefficients of p, for one pair of samples. */
const PROBABILITY_SERIES = memory.data(16 * 9, 16);
const TOTALS = memory.data(16 * 81, 16);

/**
 * Expands each sample's loss in powers of a change in η, into `sampleSeries`, and the total loss in powers
 * of changes in the intercept (rows) and the slope (columns), into `table`.
 */
export function computeLogisticSeries(
  table: usize,
  sampleSeries: usize,
  xs: usize,
  ys: usize,
  count: usize,
  a: f64,
  b: f64,
): void {
  memory.fill(TOTALS, 0, 16 * TERMS * TERMS);
  for (let i: usize = 0; i < count; i += 2, sampleSeries += 16 * TERMS) {
    const x = v128.load(xs + 8 * i);
    const y = v128.load(ys + 8 * i);
    const eta = evaluateLine(x, a, b);
    const odds = computeExp(f64x2.neg(f64x2.abs(eta)));
    const p = computeProbability(eta, odds);
    const logs = f64x2(
      Math.log(1 + f64x2.extract_lane(odds, 0)),
      Math.log(1 + f64x2.extract_lane(odds, 1)),
    );
    v128.store(
      sampleSeries,
      f64x2.sub(f64x2.add(logs, computePositivePart(eta)), f64x2.mul(y, eta)),
    );
    v128.store(sampleSeries, f64x2.sub(p, y), 16);
    // Each coefficient of p is computed from the lower-order ones, since p′ = p − p².
    v128.store(PROBABILITY_SERIES, p);
    for (let m: usize = 1; m < ORDER; m++) {
      let term = v128.load(PROBABILITY_SERIES + 16 * (m - 1));
      for (let j: usize = 0; j < m; j++) {
        const square = f64x2.mul(
          v128.load(PROBABILITY_SERIES + 16 * j),
          v128.load(PROBABILITY_SERIES + 16 * (m - 1 - j)),
        );
        term = f64x2.sub(term, square);
      }
      term = f64x2.div(term, f64x2.splat(f64(m)));
      v128.store(PROBABILITY_SERIES + 16 * m, term);
      v128.store(sampleSeries + 16 * (m + 1), f64x2.div(term, f64x2.splat(f64(m + 1))));
    }
    let power = v128.and(f64x2.splat(1), getActiveLanes(i, count));
    for (let k: usize = 0; k < TERMS; k++, power = f64x2.mul(power, x)) {
      for (let m = k; m < TERMS; m++) {
        const total = TOTALS + 16 * ((m - k) * TERMS + k);
        v128.store(total, addProduct(v128.load(total), v128.load(sampleSeries + 16 * m), power));
      }
    }
  }
  for (let j: usize = 0; j < TERMS; j++) {
    let binomial: f64 = 1;
    for (let k: usize = 0; k < TERMS; k++) {
      const index = j * TERMS + k;
      store<f64>(table + 8 * index, binomial * sumLanes(v128.load(TOTALS + 16 * index)));
      binomial *= f64(j + k + 1) / f64(k + 1);
    }
  }
}

/**
 * For each sample, minimizes the series in `table` minus that sample's series by Newton's method.
 * Writes the changes in intercept and slope, and the minimum loss, or NaN without convergence.
 */
export function solveLogisticFolds(
  intercepts: usize,
  slopes: usize,
  losses: usize,
  table: usize,
  sampleSeries: usize,
  xs: usize,
  count: usize,
): void {
  const zero = f64x2.splat(0);
  for (let i: usize = 0; i < count; i += 2, sampleSeries += 16 * TERMS) {
    const x = v128.load(xs + 8 * i);
    let a = zero, b = zero, loss = zero, converged = zero; // prettier-ignore
    for (let step = 0; step < MAX_NEWTON_STEPS && !i64x2.all_true(converged); step++) {
      // Horner's rule gives each value, its derivatives and half its second derivatives.
      const order: isize = step == 0 ? 2 : ORDER;
      const change = addProduct(a, b, x);
      let f = zero, fa = zero, fb = zero, faa = zero, fab = zero, fbb = zero; // prettier-ignore
      let g = zero, g1 = zero, g2 = zero; // prettier-ignore
      for (let j = order; j >= 0; j--) {
        let row = zero, row1 = zero, row2 = zero; // prettier-ignore
        for (let k = order - j; k >= 0; k--) {
          row2 = addProduct(row1, row2, b);
          row1 = addProduct(row, row1, b);
          row = addProduct(v128.load64_splat(table + 8 * (j * TERMS + k)), row, b);
        }
        faa = addProduct(fa, faa, a);
        fa = addProduct(f, fa, a);
        f = addProduct(row, f, a);
        fab = addProduct(fb, fab, a);
        fb = addProduct(row1, fb, a);
        fbb = addProduct(row2, fbb, a);
        g2 = addProduct(g1, g2, change);
        g1 = addProduct(g, g1, change);
        g = addProduct(v128.load(sampleSeries + 16 * j), g, change);
      }
      const w = f64x2.add(g2, g2);
      const wx = f64x2.mul(w, x);
      const ua = f64x2.sub(g1, fa);
      const ub = f64x2.sub(f64x2.mul(g1, x), fb);
      const haa = f64x2.sub(f64x2.add(faa, faa), w);
      const hab = f64x2.sub(fab, wx);
      const hbb = f64x2.sub(f64x2.add(fbb, fbb), f64x2.mul(wx, x));
      const determinant = f64x2.sub(f64x2.mul(haa, hbb), f64x2.mul(hab, hab));
      const da = f64x2.div(f64x2.sub(f64x2.mul(hbb, ua), f64x2.mul(hab, ub)), determinant);
      const db = f64x2.div(f64x2.sub(f64x2.mul(haa, ub), f64x2.mul(hab, ua)), determinant);
      a = f64x2.add(a, da);
      b = f64x2.add(b, db);
      const decrement = addProduct(f64x2.mul(da, ua), db, ub);
      loss = addProduct(f64x2.sub(f, g), decrement, f64x2.splat(-0.5));
      const stepSize = f64x2.add(f64x2.abs(da), f64x2.abs(db));
      converged = v128.or(
        f64x2.lt(stepSize, f64x2.splat(STEP_TOLERANCE)),
        v128.not(getActiveLanes(i, count)),
      );
    }
    v128.store(intercepts + 8 * i, a);
    v128.store(slopes + 8 * i, b);
    v128.store(losses + 8 * i, v128.bitselect(loss, f64x2.splat(NaN), converged));
  }
}
