import { quote } from "../../sim/scenario/problems.js";
import { parseTimeMs, ValueError } from "../../sim/scenario/units.js";

/** Grafana's abbreviations: `short` writes K, Mil and Bil, and the throughput units write K, M and B. */
const SCALES: Record<string, number> = { k: 1e3, K: 1e3, M: 1e6, Mil: 1e6, B: 1e9, Bil: 1e9 };
const SCALE = /^(Mil|Bil|[kKM]|B(?= \w))(?: +|$|(?=\/|r|q|ops))/;
const THINGS = "r|reqs?|requests?|ops?|c|rd|wr|io|msgs?|calls?|hits?|queries|events?|evt";
const CELL_UNIT = new RegExp(`^(?:(?:${THINGS})? ?(?:/|per ) ?[a-z]+|[rqto]p[smh]|iops|${THINGS})$`, "i");
const PER = /(?:\/|\bper |\bpro ) ?(\d*) ?(ms|s|secs?|seconds?|sekunde|m|mins?|minutes?|h|hrs?|hours?|d|days?)\b/;
const ABBREVIATION = /\b(?:[rqtc]p([smh])|op([sm])|iops)\b/;
const INCREASE = /\bincrease\(.*\[(\d+)([smhd])\]/;

/** A header as lower-case words: `reqPerMin` and `REQ_PER_MIN` both give `req per min`. */
export function wordsOf(header: string): string {
  const spaced = header.slice(0, 500).replace(/([a-z])([A-Z][a-z])/g, "$1 $2");
  return spaced
    .toLowerCase()
    .replace(/[\s_.-]+/g, " ")
    .trim();
}

/** The seconds over which a header or unit says that its values are counted: 60 for `rpm` or `requests/min`. */
export function periodSOf(text: string): number | undefined {
  // Label values hold paths, and `/m` there is no unit.
  const words = wordsOf(text).replace(/\{[^}]*\}/g, "");
  // "RPS, mean per minute" is per second.
  const short = ABBREVIATION.exec(words);
  if (short) return parseTimeMs(`1${short[1] ?? short[2] ?? "s"}`) / 1000;
  const [, count, unit] = INCREASE.exec(words) ?? PER.exec(words) ?? [];
  return unit ? parseTimeMs(`${Number(count) || 1}${unit === "ms" ? unit : unit[0]}`) / 1000 : undefined;
}

const HEADER_SCALES: [RegExp, number][] = [
  [/\bk ?(?:[rqt]ps|reqs?|requests|ops)\b|[([]k[)\]]|\bthousands?\b|[x×] ?1,?000\b(?!,)/, 1e3],
  [/\bmillions?\b/, 1e6],
];
const BYTES_PER = /\b(?:[kmgt]i?)?b(?:ytes?|its?)? ?(?:\/|per )|\b[kmg]bps\b/;
const PER_MINUTE_QUERY = /\) ?\* ?60$|^60 ?\* ?\w+ ?[(b]/;

/** What a header says of its values: `kreq/s` counts in thousands. */
export function headerUnitOf(header: string): { scale: number; periodS?: number; isOfBytes: boolean } {
  const words = wordsOf(header).replace(/\{[^}]*\}/g, "");
  const scale = HEADER_SCALES.find(([pattern]) => pattern.test(words))?.[1] ?? 1;
  const periodS = PER_MINUTE_QUERY.test(words) && words.includes("rate(") ? 60 : periodSOf(header);
  return { scale, periodS, isOfBytes: BYTES_PER.test(words) };
}

/** Reads what follows a number in a cell, such as `K req/s`. */
export function rateUnitOf(written: string): { scale: number; periodS?: number } {
  const scale = SCALE.exec(written);
  const unit = written.slice(scale?.[0].length ?? 0);
  const periodS = periodSOf(unit);
  if (unit && (!CELL_UNIT.test(unit) || (periodS === undefined && /\/|per /i.test(unit)))) {
    throw new ValueError(`${quote(written)} is not a unit of traffic, such as req/s or rpm. Is this the right column?`);
  }
  return { scale: scale ? SCALES[scale[1]] : 1, periodS };
}
