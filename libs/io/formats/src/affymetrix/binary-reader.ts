import { createCorruptFileError } from "../stream/bytes";

/** Reads the fields of a binary file sequentially, with bounds checks. */
export class BinaryReader {
  offset = 0;

  constructor(
    readonly file: string,
    readonly bytes: Buffer,
    private readonly littleEndian: boolean,
  ) {}

  /** Advances by `length` bytes, and returns the previous offset. */
  skip(length: number): number {
    if (length < 0 || this.offset + length > this.bytes.length)
      throw createCorruptFileError(this.file, `it ends before byte ${this.offset + length}`);
    this.offset += length;
    return this.offset - length;
  }

  /** Reads an unsigned integer of `size` bytes: 1, 2 or 4. */
  readInteger(size = 4): number {
    const start = this.skip(size);
    return this.littleEndian
      ? this.bytes.readUIntLE(start, size)
      : this.bytes.readUIntBE(start, size);
  }

  /** Reads `length` bytes. By default, `length` is read from a 4-byte prefix. */
  readBytes(length = this.readInteger()): Buffer {
    return this.bytes.subarray(this.skip(length), this.offset);
  }

  /** Reads `count` 32-bit floats, each at the start of a record of `stride` bytes. */
  readFloats(count: number, stride: number): Float32Array {
    const { buffer, byteOffset } = this.readBytes(count * stride);
    const view = new DataView(buffer, byteOffset);
    const values = new Float32Array(count);
    for (let i = 0; i < count; i++) values[i] = view.getFloat32(i * stride, this.littleEndian);
    return values;
  }
}
