import type { Arena } from "./arena";
import type { MatrixBlock } from "./block";

/** Fills whole blocks with variates. */
export class VectorRandom {
  /** The address of the generators' state. */
  readonly state: number;

  constructor(
    private readonly arena: Arena,
    source: { drawBits: () => number },
  ) {
    const state = arena.allocateInt32(16);
    state.set(Array.from(state, () => source.drawBits()));
    this.state = state.byteOffset;
  }

  fillNormal(out: MatrixBlock): void {
    this.fill(out, (address, bytes) => this.arena.kernels.fillNormal(this.state, address, bytes));
  }

  /** Fills `out` with Gamma variates of rate 1. `shape` must be at least 1. */
  fillGamma(out: MatrixBlock, shape: number): void {
    this.fill(out, (address, bytes) =>
      this.arena.kernels.fillGamma(this.state, address, bytes, shape),
    );
  }

  /** Kernels write whole batches, so they fill a larger buffer first. */
  private fill(out: MatrixBlock, kernel: (address: number, bytes: number) => void): void {
    const { arena } = this;
    const bytes = 32 * Math.ceil(out.values.byteLength / 32);
    arena.withScope(() => {
      const buffer = arena.allocateBytes(bytes + 16);
      kernel(buffer, bytes);
      for (let offset = 0; offset < out.values.byteLength; offset += out.rowBytes) {
        arena.kernels.copyMemory(out.address + offset, buffer + offset, 4 * out.columns);
      }
    });
  }
}
