import { DDSketch } from "@datadog/sketches-js";

/** Values are kept as they are until there are this many: most series buckets are small, and a sketch is dear to make. */
const EXACT_MAX = 128;

const float = new Float32Array(1);
const bits = new Int32Array(float.buffer);

/**
 * Bins by a float's leading bits, 128 to a doubling, which is within 0.4%. It takes the place of the library's own
 * mapping, whose logarithm would be a tenth of all the work of a plain request.
 */
const LEADING_BITS = {
  gamma: 1 + 1 / 128,
  minPossible: 1e-4,
  key(value: number): number {
    float[0] = value;
    return bits[0] >> 16;
  },
  value(key: number): number {
    bits[0] = (key << 16) | 0x8000;
    return float[0];
  },
};

function newBins(): DDSketch {
  const bins = new DDSketch();
  bins.mapping = LEADING_BITS as DDSketch["mapping"];
  return bins;
}

/** Percentiles of a stream of values, in bounded memory. */
export class Sketch {
  private values: number[] = [];
  private sortedCount = 0;
  private bins: DDSketch | null = null;

  get count(): number {
    return this.bins === null ? this.values.length : this.bins.count;
  }

  /** Adds the values from `from` up to, but not including, `to`. */
  add(values: Float64Array, from: number, to: number): void {
    if (this.bins === null && this.values.length + to - from <= EXACT_MAX) {
      for (let index = from; index < to; index++) this.values.push(values[index]);
      return;
    }
    const bins = this.openBins();
    for (let index = from; index < to; index++) bins.accept(values[index], 1);
  }

  /** The outcome depends on the values alone, not on how they were split between sketches. */
  merge(other: Sketch): void {
    if (other.bins === null) this.add(new Float64Array(other.values), 0, other.values.length);
    else this.openBins().merge(other.bins);
  }

  /** Until the next addition its counts take a third of the memory. The library reads a typed array as it does its own. */
  pack(): void {
    if (this.bins === null || this.count >= 2 ** 32) return;
    const { store } = this.bins;
    store.bins = new Uint32Array(store.bins) as unknown as number[];
  }

  /** The `rank`th smallest value, counted from 1; NaN if there are too few. */
  valueAt(rank: number): number {
    const { bins } = this;
    if (rank < 1 || rank > this.count) return Number.NaN;
    if (bins === null) return tidy(this.sorted()[rank - 1]);
    if (rank === bins.count) return tidy(bins.max);
    // Half a rank further on, so that rounding inside the library cannot land on the rank before.
    return tidy(Math.min(Math.max(bins.getValueAtQuantile((rank - 0.5) / (bins.count - 1)), bins.min), bins.max));
  }

  /** By insertion, which for so few is far quicker than the built-in sort with its calls back. */
  private sorted(): number[] {
    const { values } = this;
    for (; this.sortedCount < values.length; this.sortedCount++) {
      const value = values[this.sortedCount];
      let at = this.sortedCount;
      for (; at > 0 && values[at - 1] > value; at--) values[at] = values[at - 1];
      values[at] = value;
    }
    return values;
  }

  private openBins(): DDSketch {
    if (this.bins === null) return this.toBins();
    const { store } = this.bins;
    if (!Array.isArray(store.bins)) store.bins = Array.from(store.bins);
    return this.bins;
  }

  private toBins(): DDSketch {
    const bins = newBins();
    for (const value of this.values) bins.accept(value, 1);
    this.values = [];
    this.bins = bins;
    return bins;
  }
}

/** The nearest rank of a percentile among `count` values. */
export function rankOf(share: number, count: number): number {
  return Math.ceil(share * count * (1 - 1e-14));
}

/** A time is the difference of two clock readings, so below a nanosecond it is noise. */
export function tidy(ms: number): number {
  return Math.round(ms * 1e6) / 1e6;
}
