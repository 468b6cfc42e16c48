type Vector = Float32Array | Float64Array;

export function dot(a: Vector, b: Vector, length = a.length): number {
  let sum = 0;
  for (let at = 0; at < length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}

export function unit(vector: Float32Array): Float32Array {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return vector.map((value) => value / length);
}

export function centreOf(vectors: Float32Array[]): Float32Array {
  const first = vectors[0] ?? new Float32Array();
  return first.map((_, at) => vectors.reduce((sum, vector) => sum + (vector[at] as number), 0) / vectors.length);
}

/** Solves `matrix · x = b` for any b, by Cholesky's method. The matrix must be symmetric and positive definite. */
export function solverOf(size: number, matrix: (row: number, column: number) => number): (b: number[]) => Float64Array {
  const lower: Float64Array[] = [];
  for (let i = 0; i < size; i++) {
    const row = new Float64Array(i + 1);
    for (const [j, above] of lower.entries()) row[j] = (matrix(i, j) - dot(row, above, j)) / (above[j] as number);
    row[i] = Math.sqrt(matrix(i, i) - dot(row, row, i));
    lower.push(row);
  }
  return (b) => {
    const x = Float64Array.from(b);
    for (const [i, row] of lower.entries()) x[i] = ((x[i] as number) - dot(row, x, i)) / (row[i] as number);
    for (const [i, row] of [...lower.entries()].reverse()) {
      const value = (x[i] as number) / (row[i] as number);
      x[i] = value;
      for (let j = 0; j < i; j++) x[j] = (x[j] as number) - value * (row[j] as number);
    }
    return x;
  };
}
