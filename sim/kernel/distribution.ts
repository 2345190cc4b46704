import { exponential } from "./exponential.js";
import { normalQuantile } from "./normal.js";
import { draw, unit } from "./random.js";

/** A distribution as plain data, in the unit of whatever it describes. */
export type Distribution =
  | { kind: "constant"; value: number }
  | { kind: "exponential"; mean: number }
  | { kind: "uniform"; low: number; high: number }
  | { kind: "log_normal"; mean: number; cv: number }
  /** Two or more points, rising in both share and value. */
  | { kind: "percentiles"; points: { share: number; value: number }[] }
  | { kind: "mix"; parts: { share: number; value: Distribution }[] };

export function constant(value: number): Distribution {
  return { kind: "constant", value };
}

export function isAlwaysOne(distribution: Distribution): boolean {
  return distribution.kind === "constant" && distribution.value === 1;
}

const CONSTANT = 0;
const EXPONENTIAL = 1;
const UNIFORM = 2;
const LOG_LINEAR = 3;
const MIX = 4;
const MIX_SALT = 0x2c9277b5;

/** One stretch of a curve that is straight in log(value) against the normal score: a log-normal has just one. */
interface Stretch {
  scoreMax: number;
  intercept: number;
  slope: number;
}

/** Turns random bits into values. One class for all kinds keeps every call to `sample` on one compiled path. */
export class Sampler {
  private readonly kind: number = CONSTANT;
  /** A constant, or the latest draw. A fraction that came back from a call would need a box of its own. */
  private value = 0.5;
  private readonly offset: number = 0;
  private readonly scale: number = 0;
  private readonly stretches: Stretch[] = [];
  private readonly parts: { share: number; sampler: Sampler }[] = [];

  constructor(distribution: Distribution) {
    switch (distribution.kind) {
      case "constant":
        this.value = distribution.value;
        break;
      case "exponential":
        this.kind = EXPONENTIAL;
        this.scale = distribution.mean;
        break;
      case "uniform":
        this.kind = UNIFORM;
        this.offset = distribution.low;
        this.scale = distribution.high - distribution.low;
        break;
      case "mix":
        this.kind = MIX;
        this.parts = distribution.parts.map(({ share, value }) => ({ share, sampler: new Sampler(value) }));
        break;
      default:
        this.kind = LOG_LINEAR;
        this.stretches = stretchesOf(distribution);
    }
  }

  /** Small enough for the engine to inline anywhere, so that a constant costs no call. */
  sample(bits: number): number {
    if (this.kind !== CONSTANT) this.vary(bits);
    return this.value;
  }

  private vary(bits: number): void {
    if (this.kind === EXPONENTIAL) this.value = this.scale * exponential(bits);
    else if (this.kind === UNIFORM) this.value = this.offset + this.scale * unit(bits);
    else if (this.kind === LOG_LINEAR) this.value = valueAtScore(this.stretches, normalQuantile(unit(bits)));
    else this.value = this.partFor(bits).sample(draw(bits, MIX_SALT));
  }

  private partFor(bits: number): Sampler {
    let index = 0;
    for (let left = unit(bits); index < this.parts.length - 1; index++) {
      left -= this.parts[index].share;
      if (left < 0) break;
    }
    return this.parts[index].sampler;
  }
}

export function meanOf(distribution: Distribution): number {
  switch (distribution.kind) {
    case "constant":
      return distribution.value;
    case "uniform":
      return (distribution.low + distribution.high) / 2;
    case "mix":
      return distribution.parts.reduce((sum, part) => sum + part.share * meanOf(part.value), 0);
    case "percentiles":
      return integrate(stretchesOf(distribution));
    default:
      return distribution.mean;
  }
}

function stretchesOf(distribution: Extract<Distribution, { kind: "log_normal" | "percentiles" }>): Stretch[] {
  if (distribution.kind === "log_normal") {
    const variance = Math.log1p(distribution.cv ** 2);
    return [{ scoreMax: Infinity, intercept: Math.log(distribution.mean) - variance / 2, slope: Math.sqrt(variance) }];
  }
  const points = distribution.points.map(({ share, value }) => ({
    score: normalQuantile(share),
    log: Math.log(value),
  }));
  return points.slice(1).map((to, index) => {
    const slope = (to.log - points[index].log) / (to.score - points[index].score);
    return { scoreMax: index === points.length - 2 ? Infinity : to.score, intercept: to.log - slope * to.score, slope };
  });
}

function valueAtScore(stretches: Stretch[], score: number): number {
  let index = 0;
  while (score > stretches[index].scoreMax) index++;
  return Math.exp(stretches[index].intercept + stretches[index].slope * score);
}

/** The midpoint rule, over the scores that 32 bits can reach. */
function integrate(stretches: Stretch[]): number {
  const width = 0.02;
  let sum = 0;
  for (let score = -6.33; score < 6.34; score += width) {
    sum += valueAtScore(stretches, score) * Math.exp((-score * score) / 2);
  }
  return (sum * width) / Math.sqrt(2 * Math.PI);
}
