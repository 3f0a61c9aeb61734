const BLOCK_BYTES = 1 << 18;

/** Accumulates an unknown number of rows in blocks, without holding two full copies in memory. */
export class RowStore {
  private readonly blocks: Float64Array<ArrayBuffer>[] = [];
  private readonly blockLength: number;
  private length = 0;

  constructor(width: number) {
    this.blockLength = width * Math.ceil(BLOCK_BYTES / 8 / width);
  }

  add(row: Float64Array): void {
    const blockOffset = this.length % this.blockLength;
    if (blockOffset === 0) {
      const bytes = 8 * this.blockLength;
      this.blocks.push(new Float64Array(new ArrayBuffer(bytes, { maxByteLength: bytes })));
    }
    this.blocks[this.blocks.length - 1].set(row, blockOffset);
    this.length += row.length;
  }

  finish(): Float64Array {
    const values = new Float64Array(this.length);
    this.blocks.forEach((block, index) => {
      const offset = index * this.blockLength;
      values.set(block.subarray(0, this.length - offset), offset);
      // `resize(0)` frees the memory immediately, without waiting for garbage collection.
      block.buffer.resize(0);
    });
    return values;
  }
}
