import { draw, unit } from "./random.js";

const REDRAW_SALT = 0x6d2b79f5;

/**
 * Keys 0 to `count` - 1, where key k has weight (k + 1)^-exponent. Uses Hörmann and Derflinger's rejection-inversion,
 * so it needs no table however many keys there are.
 */
export class Zipf {
  private readonly areaMin: number;
  private readonly areaMax: number;
  /** A point this close below its rank is accepted without the exact test. */
  private readonly sureGap: number;

  constructor(
    private readonly count: number,
    private readonly exponent: number,
  ) {
    this.areaMin = this.areaTo(1.5) - 1;
    this.areaMax = this.areaTo(count + 0.5);
    this.sureGap = 2 - this.pointAt(this.areaTo(2.5) - 2 ** -exponent);
  }

  sample(firstBits: number): number {
    if (this.exponent === 0) return Math.floor(unit(firstBits) * this.count);
    for (let bits = firstBits, round = 1; ; bits = draw(bits, REDRAW_SALT + round++)) {
      const area = this.areaMin + unit(bits) * (this.areaMax - this.areaMin);
      const point = this.pointAt(area);
      const rank = Math.min(Math.max(Math.floor(point + 0.5), 1), this.count);
      if (rank - point <= this.sureGap || area >= this.areaTo(rank + 0.5) - rank ** -this.exponent) return rank - 1;
    }
  }

  /** The integral of x^-exponent from 1 to `point`. */
  private areaTo(point: number): number {
    const power = 1 - this.exponent;
    return power === 0 ? Math.log(point) : Math.expm1(power * Math.log(point)) / power;
  }

  private pointAt(area: number): number {
    const power = 1 - this.exponent;
    return Math.exp(power === 0 ? area : Math.log1p(power * area) / power);
  }
}
