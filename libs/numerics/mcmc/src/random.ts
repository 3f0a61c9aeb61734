/**
 * Identifies a random sequence by the seed and a logical path, such as stage, study and chain, so
 * that a task's draws do not depend on where or when it runs.
 */
export type RandomStream = string;

export function deriveSubstream(
  parent: RandomStream | number,
  ...path: (string | number)[]
): RandomStream {
  return [parent, ...path].join("/");
}

/** Single variates from xoshiro128++ (Blackman and Vigna, 2021). */
export class RandomGenerator {
  private readonly state = new Int32Array(4);

  constructor(stream: RandomStream) {
    for (let word = 0; word < 4; word++) {
      let hash = mixBits(word + 1);
      for (let i = 0; i < stream.length; i++) hash = mixBits(hash + stream.charCodeAt(i));
      this.state[word] = hash;
    }
  }

  /** 32 random bits, as a signed integer. */
  drawBits(): number {
    const s = this.state;
    const result = (rotateLeft((s[0] + s[3]) | 0, 7) + s[0]) | 0;
    const shifted = s[1] << 9;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = rotateLeft(s[3], 11);
    return result;
  }

  /** Draws a new stream identifier for a nested computation. */
  forkStream(): RandomStream {
    return deriveSubstream(this.drawBits(), this.drawBits());
  }

  /** A uniform variate strictly between 0 and 1. */
  drawUniform(): number {
    return ((this.drawBits() >>> 0) + 0.5) / 4_294_967_296;
  }

  /** A uniform integer from 0 to `bound` − 1. */
  drawInteger(bound: number): number {
    return Math.floor(this.drawUniform() * bound);
  }

  /** Marsaglia's polar method. */
  drawNormal(): number {
    for (;;) {
      const x = 2 * this.drawUniform() - 1;
      const y = 2 * this.drawUniform() - 1;
      const radius = x * x + y * y;
      if (radius < 1) return x * Math.sqrt((-2 * Math.log(radius)) / radius);
    }
  }

  /** N(mean, sd²) truncated to positive values (Robert, 1995). */
  drawPositiveNormal(mean: number, sd: number): number {
    const bound = requireFinite(-mean / sd);
    const rate = (bound + Math.sqrt(bound * bound + 4)) / 2;
    for (;;) {
      const z = bound > 0 ? bound - Math.log(this.drawUniform()) / rate : this.drawNormal();
      const accepted =
        bound > 0 ? Math.log(this.drawUniform()) < -0.5 * (z - rate) * (z - rate) : z > bound;
      if (accepted) return (z - bound) * sd;
    }
  }

  /** A Gamma variate with rate 1 (Marsaglia and Tsang, 2000). */
  drawGamma(shape: number): number {
    if (shape < 1)
      return this.drawGamma(shape + 1) * Math.exp(Math.log(this.drawUniform()) / shape);
    const d = requireFinite(shape) - 1 / 3;
    const c = 1 / Math.sqrt(9 * d);
    for (;;) {
      const z = this.drawNormal();
      const root = 1 + c * z;
      const v = root * root * root;
      if (v <= 0) continue;
      const u = this.drawUniform();
      // Squeeze test: the first bound implies the second, and nearly always avoids its logarithms.
      if (u < 1 - 0.0331 * z * z * z * z) return d * v;
      if (Math.log(u) < 0.5 * z * z + d * (1 - v + Math.log(v))) return d * v;
    }
  }

  drawBeta(a: number, b: number): number {
    const x = this.drawGamma(a);
    return x / (x + this.drawGamma(b));
  }

  /** Halves the trials by drawing their median order statistic, so the cost is logarithmic. */
  drawBinomial(trials: number, probability: number): number {
    let successes = 0;
    while (trials > 16) {
      const rank = 1 + (trials >> 1);
      const split = this.drawBeta(rank, trials + 1 - rank);
      if (split < probability) {
        successes += rank;
        trials -= rank;
        probability = (probability - split) / (1 - split);
      } else {
        trials = rank - 1;
        probability /= split;
      }
    }
    for (let i = 0; i < trials; i++) if (this.drawUniform() < probability) successes++;
    return successes;
  }

  /** An index, with probability in proportion to its weight. */
  drawCategorical(weights: ArrayLike<number>): number {
    let total = 0;
    for (let i = 0; i < weights.length; i++) total += weights[i];
    let remaining = this.drawUniform() * total;
    let index = 0;
    while (index < weights.length - 1 && (remaining -= weights[index]) > 0) index++;
    return index;
  }

  /** Shuffles `items` in place (Fisher–Yates). */
  shuffle<Items extends { length: number; [index: number]: unknown }>(items: Items): Items {
    for (let i = items.length - 1; i > 0; i--) {
      const j = this.drawInteger(i + 1);
      const item = items[i];
      items[i] = items[j];
      items[j] = item;
    }
    return items;
  }
}

/** Throws if `parameter` is not finite, since a rejection loop would never terminate. */
function requireFinite(parameter: number): number {
  if (Number.isFinite(parameter)) return parameter;
  throw new RangeError(`A sampler's state is not finite (${parameter}).`);
}

function rotateLeft(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}

/** A bijective 32-bit hash in which every input bit affects every output bit. */
function mixBits(word: number): number {
  word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
  return word ^ (word >>> 16);
}
