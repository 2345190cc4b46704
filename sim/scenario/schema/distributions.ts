import { constant, type Distribution } from "../../kernel/distribution.js";
import { isMap } from "../paths.js";
import { quote, suggest } from "../problems.js";
import { parseShare, ValueError } from "../units.js";
import { field, NUMBER, type Reader, readBytes, readFactor, readTimeMs, SIZE, TIME } from "./fields.js";

const PERCENTILE = /^p(\d{1,2})(?:\.?(\d+))?$/;
const KEYS = ["exponential", "uniform", "mean", "cv", "mix", "p50", "p90", "p99"];
const FORMS = "{ exponential: MEAN }, { uniform: [LO, HI] }, { p50: X, p99: Y }, { mean: X, cv: Y } or { mix: [...] }";

function readDistribution(value: unknown, read: Reader): Distribution {
  if (!isMap(value)) return constant(read(value));
  const keys = Object.keys(value);
  const unknown = keys.find((key) => !KEYS.includes(key) && !PERCENTILE.test(key));
  if (unknown !== undefined) throw new ValueError(`Unknown key ${quote(unknown)}.${suggest(unknown, KEYS)}`);
  if (keys.length > 1 && keys.every((key) => PERCENTILE.test(key))) return readPercentiles(value, read);
  switch (keys.toSorted().join()) {
    case "exponential":
      return { kind: "exponential", mean: read(value.exponential) };
    case "uniform":
      return readUniform(value.uniform, read);
    case "cv,mean":
      return { kind: "log_normal", mean: read(value.mean), cv: readFactor(value.cv) };
    case "mix":
      return readMix(value.mix, read);
    default:
      throw new ValueError(`A distribution is one value, ${FORMS}.`);
  }
}

function readUniform(ends: unknown, read: Reader): Distribution {
  if (!Array.isArray(ends) || ends.length !== 2) throw new ValueError("Write a uniform distribution as [LO, HI].");
  const [low, high] = ends.map((end) => read(end));
  if (low > high) throw new ValueError(`The low end, ${quote(ends[0])}, is above the high end, ${quote(ends[1])}.`);
  return { kind: "uniform", low, high };
}

function readPercentiles(written: Record<string, unknown>, read: Reader): Distribution {
  const points = Object.entries(written)
    .map(([key, value]) => {
      const [, percent, decimals] = PERCENTILE.exec(key) ?? [];
      const share = Number(`${percent}.${decimals ?? 0}`) / 100;
      if (key === "p100" || share <= 0 || share >= 1)
        throw new ValueError(`${key} cannot be fitted: use p1 to p99.99.`);
      if (read(value) === 0) throw new ValueError(`${key} must be more than 0.`);
      return { key, share, value: read(value) };
    })
    .sort((a, b) => a.share - b.share);
  for (const [index, point] of points.slice(1).entries()) {
    const before = points[index];
    if (point.share === before.share) throw new ValueError(`${before.key} and ${point.key} are the same percentile.`);
    if (point.value < before.value) throw new ValueError(`${point.key} is below ${before.key}.`);
  }
  return { kind: "percentiles", points: points.map(({ share, value }) => ({ share, value })) };
}

function readMix(written: unknown, read: Reader): Distribution {
  const isPart = (part: unknown): boolean => isMap(part) && Object.keys(part).sort().join() === "share,value";
  if (!Array.isArray(written) || !written.every(isPart)) throw new ValueError("A mix is a list of { share, value }.");
  const parts = written.map((part) => ({ share: parseShare(part.share), value: readDistribution(part.value, read) }));
  const total = parts.reduce((sum, part) => sum + part.share, 0);
  if (Math.abs(total - 1) > 1e-6) throw new ValueError(`The shares add up to ${+(total * 100).toFixed(4)}%, not 100%.`);
  return { kind: "mix", parts };
}

function distributionOf(read: Reader, { title, ...single }: { title: string }) {
  const mixPart = { type: "object", properties: { share: {}, value: {} }, required: ["share", "value"] };
  const spread = {
    type: "object",
    properties: {
      exponential: single,
      uniform: { type: "array", items: single, minItems: 2, maxItems: 2 },
      mean: single,
      cv: NUMBER,
      mix: { type: "array", items: mixPart },
    },
    patternProperties: { [PERCENTILE.source]: single },
    additionalProperties: false,
  };
  return field((value) => readDistribution(value, read), {
    title: `${title} or distribution`,
    anyOf: [single, spread],
  });
}

export const randomTime = distributionOf(readTimeMs, TIME);
export const randomSize = distributionOf(readBytes, SIZE);
export const randomFactor = distributionOf(readFactor, NUMBER);
