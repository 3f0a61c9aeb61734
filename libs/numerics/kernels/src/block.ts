import type { Arena } from "./arena";

export type FloatArray = Float32Array | Float64Array;

/** A matrix in an arena. Each row is padded to whole vectors, and the padding must stay zero. */
export class MatrixBlock<Values extends FloatArray = Float32Array> {
  /** The number of elements between the starts of consecutive rows. */
  readonly stride: number;

  static getStride(columns: number): number {
    return 4 * Math.max(1, Math.ceil(columns / 4));
  }

  constructor(
    readonly arena: Arena,
    readonly rows: number,
    readonly columns: number,
    readonly values: Values,
  ) {
    this.stride = MatrixBlock.getStride(columns);
  }

  get address(): number {
    return this.values.byteOffset;
  }

  get rowBytes(): number {
    return this.stride * this.values.BYTES_PER_ELEMENT;
  }

  /** A view of one row, without its padding. */
  getRow(index: number): Values {
    const start = index * this.stride;
    return this.values.subarray(start, start + this.columns) as Values;
  }

  /** A view of the rows from `start` up to `end`. */
  slice(start: number, end = this.rows): MatrixBlock<Values> {
    const values = this.values.subarray(start * this.stride, end * this.stride) as Values;
    return new MatrixBlock(this.arena, end - start, this.columns, values);
  }

  /** On shared memory, this loop is several times faster than a converting `TypedArray.set`. */
  writeRow(index: number, source: FloatArray): void {
    const { values } = this;
    for (let j = 0, start = index * this.stride; j < source.length; j++)
      values[start + j] = source[j];
  }

  /** Fills the block from values stored row by row without padding. */
  write(source: FloatArray): this {
    const { rows, columns, stride, values } = this;
    for (let i = 0; i < rows; i++) {
      for (let j = 0; j < columns; j++) values[i * stride + j] = source[i * columns + j];
    }
    return this;
  }

  /** Fills the block from `source` in column-major order, without padding. */
  writeTransposed(source: FloatArray): this {
    const { rows, columns, stride, values } = this;
    for (let i = 0; i < rows; i++) {
      for (let j = 0; j < columns; j++) values[i * stride + j] = source[j * rows + i];
    }
    return this;
  }

  /** Copies the values out of the arena, row by row without padding. */
  read(result: Float64Array = new Float64Array(this.rows * this.columns)): Float64Array {
    const { rows, columns, stride, values } = this;
    for (let i = 0; i < rows; i++) {
      for (let j = 0; j < columns; j++) result[i * columns + j] = values[i * stride + j];
    }
    return result;
  }
}
