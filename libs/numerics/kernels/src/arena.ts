import { createInputError } from "@metafactor/errors";
import { MatrixBlock } from "./block";
import { binary } from "./generated/binary";

const PAGE_BYTES = 65_536;
const MAX_PAGES = 65_536;
/**
 * WebAssembly memory cannot shrink, so `withArena` discards an arena larger than this after use.
 */
const MAX_RETAINED_BYTES = 128 * 1024 * 1024;

type Kernels = Record<string, (...parameters: number[]) => number>;

/**
 * A stack allocator over the kernels' WebAssembly memory. Only one thread uses the memory, but it
 * is declared shared because views of shared memory stay valid when it grows.
 */
export class Arena {
  private readonly memory = new WebAssembly.Memory({
    initial: 1,
    maximum: MAX_PAGES,
    shared: true,
  });
  private buffer = this.memory.buffer;
  /** The first page holds the kernels' constants. */
  private top = PAGE_BYTES;
  /** The raw WebAssembly exports. Only this library's typed wrappers may call them. */
  readonly kernels: Kernels;

  constructor(module: WebAssembly.Module) {
    const instance = new WebAssembly.Instance(module, { env: { memory: this.memory } });
    this.kernels = instance.exports as Kernels;
  }

  get size(): number {
    return this.buffer.byteLength;
  }

  /** Allocates `bytes` zeroed bytes, aligned and padded to a cache line. Returns the address. */
  allocateBytes(bytes: number): number {
    const address = this.top;
    const end = address + Math.ceil(bytes / 64) * 64;
    if (end > MAX_PAGES * PAGE_BYTES) {
      throw createInputError({
        message: "This step needs more than the 4 GiB that a kernel can address.",
        remedy: "Filter the features, or use fewer samples.",
      });
    }
    const dirtyEnd = Math.min(end, this.size);
    if (end > this.size) {
      this.memory.grow(Math.ceil((end - this.size) / PAGE_BYTES));
      this.buffer = this.memory.buffer;
    }
    this.kernels.clearMemory(address, dirtyEnd - address);
    this.top = end;
    return address;
  }

  allocateFloat32(length: number): Float32Array {
    const address = this.allocateBytes(4 * length);
    return new Float32Array(this.buffer, address, length);
  }

  allocateFloat64(length: number): Float64Array {
    const address = this.allocateBytes(8 * length);
    return new Float64Array(this.buffer, address, length);
  }

  allocateInt32(length: number): Int32Array {
    const address = this.allocateBytes(4 * length);
    return new Int32Array(this.buffer, address, length);
  }

  allocateUint8(length: number): Uint8Array {
    const address = this.allocateBytes(length);
    return new Uint8Array(this.buffer, address, length);
  }

  allocateBlock32(rows: number, columns: number): MatrixBlock<Float32Array> {
    return new MatrixBlock(
      this,
      rows,
      columns,
      this.allocateFloat32(rows * MatrixBlock.getStride(columns)),
    );
  }

  allocateBlock64(rows: number, columns: number): MatrixBlock<Float64Array> {
    return new MatrixBlock(
      this,
      rows,
      columns,
      this.allocateFloat64(rows * MatrixBlock.getStride(columns)),
    );
  }

  /** Runs `callback`, and frees its allocations when it returns. */
  withScope<T>(callback: () => T): T {
    const top = this.top;
    try {
      return callback();
    } finally {
      this.top = top;
    }
  }
}

let compiledModule: WebAssembly.Module | undefined;
let currentArena: Arena | undefined;
let depth = 0;

/**
 * Runs the synchronous `callback` with this thread's arena. Calls may nest. Allocations are freed
 * when `callback` returns, so results must be copied out.
 */
export function withArena<T>(callback: (arena: Arena) => T): T {
  compiledModule ??= new WebAssembly.Module(
    Uint8Array.from(atob(binary), (byte) => byte.charCodeAt(0)),
  );
  const arena = (currentArena ??= new Arena(compiledModule));
  depth++;
  try {
    return arena.withScope(() => callback(arena));
  } finally {
    if (--depth === 0 && arena.size > MAX_RETAINED_BYTES) currentArena = undefined;
  }
}
