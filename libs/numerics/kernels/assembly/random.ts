// Random variates from four xoshiro128+ generators, one per lane. `state` points to their 64 bytes.
import { loadConstant, loadHalves, computeLog, multiplyAdd, loadOnes } from "./math";

const UNIFORM = memory.data<f32>([0.99999994]);

/** Fills `out` with odd multiples of 2⁻²⁴, which are strictly between 0 and 1. */
export function fillUniform(state: usize, out: usize, bytes: usize): void {
  let a = v128.load(state);
  let b = v128.load(state, 16);
  let c = v128.load(state, 32);
  let d = v128.load(state, 48);
  for (let k: usize = 0; k < bytes; k += 16) {
    const fromOneToTwo = v128.or(i32x4.shr_u(i32x4.add(a, d), 9), loadOnes());
    v128.store(out + k, f32x4.sub(fromOneToTwo, loadConstant(UNIFORM, 0)));
    const shifted = i32x4.shl(b, 9);
    c = v128.xor(c, a);
    d = v128.xor(d, b);
    b = v128.xor(b, c);
    a = v128.xor(a, d);
    c = v128.xor(c, shifted);
    d = v128.or(i32x4.shl(d, 11), i32x4.shr_u(d, 21));
  }
  v128.store(state, a);
  v128.store(state, b, 16);
  v128.store(state, c, 32);
  v128.store(state, d, 48);
}

// sin(πx) / x as a series in x², for |x| ≤ ½.
const SINE = memory.data<f32>([
  -0.00737043, 0.08214589, -0.59926453, 2.55016404, -5.16771278, 3.14159265,
]);
const MINUS_TWO = memory.data<f32>([-2]);

/** Fills `out` by the Box–Muller transform. `bytes` must be a multiple of 32. */
export function fillNormal(state: usize, out: usize, bytes: usize): void {
  fillUniform(state, out, bytes);
  for (let address = out; address < out + bytes; address += 32) {
    const radius = f32x4.sqrt(
      f32x4.mul(computeLog(v128.load(address)), loadConstant(MINUS_TWO, 0)),
    );
    const x = f32x4.sub(v128.load(address, 16), loadHalves());
    const square = f32x4.mul(x, x);
    let sine = multiplyAdd(loadConstant(SINE, 0), square, loadConstant(SINE, 1));
    sine = multiplyAdd(sine, square, loadConstant(SINE, 2));
    sine = multiplyAdd(sine, square, loadConstant(SINE, 3));
    sine = multiplyAdd(sine, square, loadConstant(SINE, 4));
    sine = f32x4.mul(multiplyAdd(sine, square, loadConstant(SINE, 5)), x);
    // The angle lies in ±π/2, so the double-angle formulas cover the whole circle.
    const cosineSquared = f32x4.abs(f32x4.sub(loadOnes(), f32x4.mul(sine, sine)));
    const twiceSine = f32x4.mul(f32x4.add(sine, sine), f32x4.sqrt(cosineSquared));
    const twiceCosine = f32x4.sub(f32x4.add(cosineSquared, cosineSquared), loadOnes());
    v128.store(address, f32x4.mul(radius, twiceSine));
    v128.store(address, f32x4.mul(radius, twiceCosine), 16);
  }
}

const BATCH: usize = 256;
const normals = memory.data(256, 16);
const uniforms = memory.data(256, 16);

/** Marsaglia and Tsang's method, for shape ≥ 1 and rate 1. May write 16 bytes past the end. */
export function fillGamma(state: usize, out: usize, bytes: usize, shape: f32): void {
  const d = f32x4.splat(shape - 1.0 / 3);
  const c = f32x4.splat(1 / sqrt<f32>(9 * shape - 3));
  for (let cursor = out; cursor < out + bytes;) {
    fillNormal(state, normals, BATCH);
    fillUniform(state, uniforms, BATCH);
    for (let k: usize = 0; k < BATCH && cursor < out + bytes; k += 16) {
      const z = v128.load(normals + k);
      const root = multiplyAdd(c, z, loadOnes());
      const v = f32x4.mul(f32x4.mul(root, root), root);
      const curve = f32x4.mul(d, f32x4.add(f32x4.sub(loadOnes(), v), computeLog(v)));
      const bound = multiplyAdd(f32x4.mul(z, z), loadHalves(), curve);
      const positive = f32x4.gt(v, f32x4.splat(0));
      const accepted = i32x4.bitmask(
        v128.and(positive, f32x4.lt(computeLog(v128.load(uniforms + k)), bound)),
      );
      v128.store(normals + k, f32x4.mul(d, v));
      for (let lane = 0; lane < 4; lane++) {
        store<f32>(cursor, load<f32>(normals + k + 4 * lane));
        cursor += 4 * ((accepted >> lane) & 1);
      }
    }
  }
}
