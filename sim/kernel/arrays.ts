/** A copy of `array` with room for `length` entries. */
export function grown<T extends Float64Array | Int32Array | Uint8Array>(array: T, length: number): T {
  const larger = new (array.constructor as new (length: number) => T)(length);
  larger.set(array);
  return larger;
}

/** A plain array that the engine holds as unboxed fractions from the start. */
export function zeros(length: number): number[] {
  return Array.from({ length }, () => 0.5).fill(0);
}
