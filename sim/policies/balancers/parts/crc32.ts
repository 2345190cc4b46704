// CRC-32 as zlib has it, fed a byte at a time: the libraries take strings or buffers, which a pick must not allocate.

const POLYNOMIAL = 0xedb88320;
const ZERO_DIGIT = "0".charCodeAt(0);
const DIGITS_AT_ONCE = 7;
const KEY_PREFIX = "k".charCodeAt(0);

const TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let bits = byte;
  for (let bit = 0; bit < 8; bit++) bits = (bits >>> 1) ^ (bits & 1 ? POLYNOMIAL : 0);
  return bits;
});

/** The state before any byte. */
export const CRC_START = -1;

/** Feeds the lowest byte of `bits`. */
export function withByte(state: number, bits: number): number {
  return TABLE[(state ^ bits) & 0xff] ^ (state >>> 8);
}

export function withDecimal(state: number, whole: number): number {
  // The digits come last first. Four bits hold each, below a 1 that marks where they end.
  let digits = 1;
  let left = whole | 0;
  for (let count = 0; count < DIGITS_AT_ONCE && (left > 0 || count === 0); count++) {
    const tens = (left / 10) | 0;
    digits = (digits << 4) | (left - 10 * tens);
    left = tens;
  }
  let fed = left === 0 ? state : withDecimal(state, left);
  for (; digits > 1; digits >>= 4) fed = withByte(fed, ZERO_DIGIT + (digits & 15));
  return fed;
}

/** Keys are numbers here and text to NGINX: key 7 stands for "k7". */
export function withKey(state: number, key: number): number {
  return withDecimal(withByte(state, KEY_PREFIX), key);
}

export function checksum(state: number): number {
  return ~state >>> 0;
}
