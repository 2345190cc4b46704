import { numberDecimals, shareDecimals } from "../format.js";
import type { Offset } from "./types.js";

// A value is four bytes: its digits as the page shows them, then the place of its decimal point, or 0 for no value.
const DIGITS_LIMIT = 2 ** 24;
const DECIMALS_BIAS = 128;
const POWERS = Float64Array.from({ length: 256 }, (_, code) => Number(`1e${code - DECIMALS_BIAS}`));

/** Collects series that are never negative, keeping only the digits that a reader will see. */
export class ValuePool {
  private readonly series: Uint32Array[] = [];
  private length = 0;

  add(values: Float64Array, isShare: boolean = false): Offset {
    const codes = new Uint32Array(values.length);
    for (let at = 0; at < values.length; at++) {
      codes[at] = at > 0 && values[at] === values[at - 1] ? codes[at - 1] : codeOf(values[at], isShare);
    }
    this.series.push(codes);
    this.length += codes.length;
    return this.length - codes.length;
  }

  /** All first bytes, then all second bytes and so on, which compresses far better than value by value. */
  bytes(): Uint8Array {
    const { length } = this;
    const bytes = new Uint8Array(4 * length);
    let at = 0;
    for (const codes of this.series) {
      for (let index = 0; index < codes.length; index++, at++) {
        const code = codes[index];
        bytes[at] = code;
        bytes[at + length] = code >>> 8;
        bytes[at + 2 * length] = code >>> 16;
        bytes[at + 3 * length] = code >>> 24;
      }
    }
    return bytes;
  }
}

function codeOf(value: number, isShare: boolean): number {
  if (!Number.isFinite(value)) return 0;
  if (value < 1e-12) return DECIMALS_BIAS * DIGITS_LIMIT;
  let place = DECIMALS_BIAS + (isShare ? shareDecimals(value) + 2 : numberDecimals(value));
  let digits = Math.round(isShare ? value * 100 * POWERS[place - 2] : value * POWERS[place]);
  // Rounded down, so that a share of many nines stays below 1.
  for (; digits >= DIGITS_LIMIT; place--) digits = Math.floor(digits / 10);
  return place * DIGITS_LIMIT + digits;
}

/** NaN where there is no value. */
export function valueIn(bytes: Uint8Array, at: Offset): number {
  const length = bytes.length / 4;
  const place = bytes[at + 3 * length];
  if (place === 0) return Number.NaN;
  return (bytes[at] | (bytes[at + length] << 8) | (bytes[at + 2 * length] << 16)) / POWERS[place];
}
