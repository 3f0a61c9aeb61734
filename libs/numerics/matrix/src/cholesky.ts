// Small symmetric systems. A matrix is `size` × `size`, stored row by row.

/**
 * Overwrites the lower triangle of `matrix` with L, where L Lᵀ = matrix, reading only that triangle.
 * Returns false if the matrix is not positive definite.
 */
export function computeCholesky(matrix: Float64Array, size: number): boolean {
  for (let j = 0, pivotOffset = 0; j < size; j++, pivotOffset += size) {
    let pivot = matrix[pivotOffset + j];
    for (let k = 0; k < j; k++) pivot -= matrix[pivotOffset + k] * matrix[pivotOffset + k];
    if (!(pivot > 0)) return false;
    pivot = matrix[pivotOffset + j] = Math.sqrt(pivot);
    // Two rows at a time: two independent sums hide the latency of floating-point addition.
    for (let i = j + 1; i < size; i += 2) {
      const first = i * size;
      const second = i + 1 < size ? first + size : first;
      let a = matrix[first + j];
      let b = matrix[second + j];
      for (let k = 0; k < j; k++) {
        const weight = matrix[pivotOffset + k];
        a -= matrix[first + k] * weight;
        b -= matrix[second + k] * weight;
      }
      matrix[first + j] = a / pivot;
      matrix[second + j] = b / pivot;
    }
  }
  return true;
}

/** Overwrites `vector` with L⁻¹ vector. */
export function solveLowerTriangular(
  lower: Float64Array,
  size: number,
  vector: Float64Array,
): void {
  for (let i = 0; i < size; i++) {
    let value = vector[i];
    for (let k = 0; k < i; k++) value -= lower[i * size + k] * vector[k];
    vector[i] = value / lower[i * size + i];
  }
}

/** Overwrites `vector` with L⁻ᵀ vector. */
export function solveUpperTriangular(
  lower: Float64Array,
  size: number,
  vector: Float64Array,
): void {
  for (let i = size - 1; i >= 0; i--) {
    let value = vector[i];
    for (let k = i + 1; k < size; k++) value -= lower[k * size + i] * vector[k];
    vector[i] = value / lower[i * size + i];
  }
}

/** Overwrites `vector` with (L Lᵀ)⁻¹ vector. */
export function solveCholesky(lower: Float64Array, size: number, vector: Float64Array): void {
  solveLowerTriangular(lower, size, vector);
  solveUpperTriangular(lower, size, vector);
}

/** L⁻¹, as a new matrix. */
export function invertLowerTriangular(lower: Float64Array, size: number): Float64Array {
  const inverse = new Float64Array(size * size);
  for (let i = 0; i < size; i++) {
    const row = i * size;
    inverse[row + i] = 1;
    for (let k = 0; k < i; k++) {
      const weight = lower[row + k];
      for (let j = 0; j <= k; j++) inverse[row + j] -= weight * inverse[k * size + j];
    }
    for (let j = 0; j <= i; j++) inverse[row + j] /= lower[row + i];
  }
  return inverse;
}

/** (L Lᵀ)⁻¹, as a new matrix. */
export function invertCholesky(lower: Float64Array, size: number): Float64Array {
  const inverse = new Float64Array(size * size);
  for (let i = 0; i < size; i++) {
    inverse[i * size + i] = 1;
    solveCholesky(lower, size, inverse.subarray(i * size, (i + 1) * size));
  }
  return inverse;
}

/** log det(L Lᵀ). */
export function computeLogDeterminant(lower: Float64Array, size: number): number {
  let total = 0;
  for (let i = 0; i < size; i++) total += Math.log(lower[i * size + i]);
  return 2 * total;
}
