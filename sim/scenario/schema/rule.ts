import { METRICS, type Metric, metricOf, type Subject } from "../../metrics/catalog.js";
import { quote, suggest } from "../problems.js";
import { parseBytes, parseNumber, parseRatePerS, parseShare, parseTimeMs, ValueError } from "../units.js";
import { field, readTimeMs } from "./fields.js";
import { type Declared, declaredNames } from "./references.js";

export type Operator = "<" | "<=" | ">" | ">=" | "==";

/** `METRIC OP VALUE`. `value` is in the metric's own unit. */
export interface Comparison {
  text: string;
  /** The metric's prefix, such as `uploads`, `api.db` or `api[0]`. */
  subject: string;
  of: Subject;
  /** The catalog's name, such as `p99_ms`; an alert may also have `burn_rate`. */
  metric: string;
  operator: Operator;
  value: number;
}

export interface Objective extends Comparison {
  during?: { fromMs: number; toMs: number } | { event: string };
}

export interface AlertRule extends Comparison {
  /** How long the comparison must hold. */
  forMs: number;
  /** The window that a rate or an average is taken over; null for the default. */
  overMs: number | null;
}

const COMPARISON = /^(.*[^\s<>=])\s*(<=|>=|==|=|<|>|≤|≥)\s*([-+.\d].*)$/u;
const OPERATORS: Record<string, Operator> = { "=": "==", "≤": "<=", "≥": ">=" };
const BURN_RATE: Metric = { name: "burn_rate", of: ["caller"], unit: "ratio", better: "lower", meaning: "" };

function ruleText(value: unknown): string {
  if (typeof value === "string" && value.length <= 1000) return value.trim();
  throw new ValueError(`Expected a rule such as "api.p99 < 500ms", not ${quote(value)}.`);
}

/** Step names are only known once the services are read, so any word after a service passes here as a step. */
function kindOf(subject: string, names: Declared): Subject | null {
  if (names.clients.includes(subject)) return "caller";
  if (names.services.includes(subject)) return "service";
  if (names.queues.includes(subject)) return "queue";
  if (names.alerts.some((alert) => subject === `alerts.${alert}`)) return "alert";
  if (names.services.includes(subject.replace(/\[\d+\]$/, ""))) return "instance";
  return names.services.some((service) => subject.startsWith(`${service}.`)) ? "caller" : null;
}

/** A gauge may be named without `_max`, as alerts usually do, and a time without its `_ms` or `_s`. */
function findMetric(of: Subject, word: string, isAlert: boolean): Metric | undefined {
  if (isAlert && of === "caller" && word === BURN_RATE.name) return BURN_RATE;
  const spellings = [word, word.replace("p99.9", "p999")].flatMap((stem) =>
    ["", "_ms", "_s", "_max", "_max_s"].map((ending) => stem + ending),
  );
  const metric = spellings.map((name) => metricOf(of, name)).find((found) => found !== undefined);
  return metric?.only === "series" ? undefined : metric;
}

function resolveMetric(
  fullName: string,
  isAlert: boolean,
): { subject: string; of: Subject; metric: Metric; word: string } {
  const names = declaredNames();
  const splits = [...fullName.matchAll(/\./g)].flatMap(({ index }) => {
    const [subject, word] = [fullName.slice(0, index), fullName.slice(index + 1)];
    const of = kindOf(subject, names);
    return of === null ? [] : [{ subject, of, word, metric: findMetric(of, word, isAlert) }];
  });
  for (const { metric, ...split } of splits) if (metric) return { ...split, metric };
  const nearest = splits.at(-1);
  if (!nearest) {
    const first = fullName.split(".")[0];
    const components = [...names.clients, ...names.services, ...names.queues];
    if (first === fullName)
      throw new ValueError(`${quote(fullName)} does not say whose metric it is. Write it as NAME.METRIC.`);
    throw new ValueError(`Unknown client, service or queue ${quote(first)}.${suggest(first, components)}`);
  }
  if (nearest.of === "service" && findMetric("caller", nearest.word, isAlert)) {
    throw new ValueError(
      `A service has no ${quote(nearest.word)}: its callers measure that.${suggest("", names.clients)}`,
    );
  }
  const choices = METRICS.filter(({ of, only }) => of.includes(nearest.of) && only !== "series")
    .map(({ name }) => name)
    // There are too many causes for a list to show the rest after them.
    .sort((a, b) => Number(a.includes(".")) - Number(b.includes(".")));
  const spelt = /_m?s$/.test(nearest.word) ? choices : choices.map((name) => name.replace(/_m?s$/, ""));
  throw new ValueError(
    `Unknown metric ${quote(nearest.word)} of ${quote(nearest.subject)}.${suggest(nearest.word, spelt)}`,
  );
}

function readValue(text: string, metric: Metric, unitIsInName: boolean): number {
  const isBare = !Number.isNaN(Number(text));
  if (metric.unit === "share") return parseShare(text);
  if (metric.unit === "ms" || metric.unit === "s") {
    if (isBare && unitIsInName) return parseNumber(text);
    const sign = text.startsWith("-") ? -1 : 1;
    return (sign * parseTimeMs(text.replace(/^-/, ""))) / (metric.unit === "s" ? 1000 : 1);
  }
  if (metric.unit === "per_s" && !isBare) return parseRatePerS(text);
  return metric.unit === "bytes" && !isBare ? parseBytes(text) : parseNumber(text);
}

function readComparison(text: string, whole: string, isAlert: boolean): Comparison & Pick<Metric, "only"> {
  const match = COMPARISON.exec(text);
  if (!match) throw new ValueError(`Expected METRIC OP VALUE, such as "api.p99 < 500ms", not ${quote(whole)}.`);
  const resolved = resolveMetric(match[1], isAlert);
  const { subject, of, word } = resolved;
  const inBytes = resolved.metric.name === "memory_max" && /[iB]$/.test(match[3]);
  const metric = (inBytes && metricOf(of, "memory_max_bytes")) || resolved.metric;
  const operator = OPERATORS[match[2]] ?? (match[2] as Operator);
  const value = readValue(match[3], metric, /_m?s$/.test(word));
  return { text: whole, subject, of, metric: metric.name, operator, value, only: metric.only };
}

function readObjective(written: unknown): Objective {
  const text = ruleText(written);
  const [comparison, during] = text.split(/\sduring\s(.*)/).map((part) => part.trim());
  const { only, ...objective } = readComparison(comparison, text, false);
  if (during === undefined) return objective;
  if (only === "run")
    throw new ValueError(`${objective.metric} is a figure for the whole run, so it takes no "during".`);
  const ends = /^(\d.*?)\.\.(.*)$/.exec(during);
  if (!ends) return { ...objective, during: { event: during } };
  const [fromMs, toMs] = [readTimeMs(ends[1]), readTimeMs(ends[2])];
  if (fromMs >= toMs) throw new ValueError(`The window ${during} ends before it begins.`);
  return { ...objective, during: { fromMs, toMs } };
}

function readAlert(written: unknown): AlertRule {
  const text = ruleText(written);
  const clauses: Record<string, number> = {};
  const comparison = text.replace(
    /\s(for|over)\s+(\d\S*(?: [a-z]+(?<!for|over)\b)?)/g,
    (_, word: string, length: string) => {
      clauses[word] = readTimeMs(length);
      return "";
    },
  );
  const { only, ...rule } = readComparison(comparison.trim(), text, true);
  if (only === "run")
    throw new ValueError(`${rule.metric} is only known once the run is over, so no alert can use it.`);
  if (clauses.over < 1000) throw new ValueError('Alerts are judged once a second, so "over" must be at least 1s.');
  return { ...rule, forMs: clauses.for ?? 0, overMs: clauses.over ?? null };
}

export const objective = field(readObjective, { type: "string", title: "objective" });
export const alertRule = field(readAlert, { type: "string", title: "alert rule" });
