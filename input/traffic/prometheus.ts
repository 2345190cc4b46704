import { min } from "d3-array";
import { quote } from "../../sim/scenario/problems.js";
import { declaredByName } from "./counters.js";
import { recordingOfSeries, type Series, VALUE_MAX } from "./series.js";
import { LINE_END, wholeTextOf } from "./text.js";
import { counted, listed, type Place, type Reading, type Recording } from "./traffic.js";

interface Found {
  labels: Record<string, unknown>;
  samples: unknown[];
  /** Counted from 0, in the file's order. */
  index: number;
}

const EXPORT = "Save the answer of /api/v1/query_range.";
const MATCHER = /\s*([\w.]+)\s*(!?=)\s*(?:"([^"]*)"|'([^']*)'|([^,"'~]*))\s*(?:,|$)/y;

export function isPrometheus(head: string): boolean {
  return (
    /^[ \t]*[[{]/m.test(head) && /"(?:resultType|errorType)"\s*:|"metric"\s*:\s*\{|"values"\s*:\s*\[\s*\[/.test(head)
  );
}

function placeAt(text: string, offset: number): Place {
  const lines = text.slice(0, offset).split(LINE_END);
  return { line: lines.length, column: lines[lines.length - 1].length + 1 };
}

/** `JSON.parse` keeps no positions, so a sample is looked for again when a message needs it. */
function placeOfSample(text: string, series: number, sample: number): Place {
  let offset = 0;
  const skip = (pattern: RegExp, count: number): void => {
    pattern.lastIndex = offset;
    for (let passed = 0; passed < count; passed++) {
      const match = pattern.exec(text);
      if (!match) return;
      offset = match.index + match[0].length - 1;
    }
  };
  skip(/"values"\s*:\s*\[/g, series + 1);
  skip(/\[/g, sample + 2);
  return placeAt(text, offset);
}

function parseJson(text: string, reading: Reading): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as Error;
    const offset = /position (\d+)/.exec(message)?.[1] ?? (message.includes("end of JSON") ? text.length : 0);
    const cause = message.replace(/ (?:in JSON )?at position.*|, (?:\.\.\.)?".*/s, "").replace(/\p{Cc}/gu, "?");
    return reading.refuse(`This is not valid JSON: ${cause}. ${EXPORT}`, placeAt(text, Number(offset)));
  }
}

function membersOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

/** The API's whole answer, or its `data` or `result` alone, as `jq` and `promtool` give them. */
function seriesIn(document: unknown, reading: Reading): Found[] {
  const answer = membersOf(document);
  if (answer.status === "error") reading.refuse(`The query failed: ${quote(answer.error)}.`);
  if (Array.isArray(answer.warnings) && answer.warnings.length > 0) {
    reading.warn(`The query came with a warning: ${quote(answer.warnings[0])}.`);
  }
  const data = membersOf(answer.data ?? answer);
  if ((data.resultType ?? "matrix") !== "matrix") {
    reading.refuse(`The result is of type ${quote(data.resultType)}, not a range of time. ${EXPORT}`);
  }
  const result = data.result ?? (Array.isArray(data.values) ? [data] : data);
  if (!Array.isArray(result)) reading.refuse(`There is no \`data.result\` list. ${EXPORT}`);
  if (result.length === 0) reading.refuse("The query matched no series.");
  return result.map(membersOf).map(({ metric, values }, index) => {
    if (!Array.isArray(values)) reading.refuse(`Series ${index + 1} has no \`values\` list. ${EXPORT}`);
    return { labels: membersOf(metric), samples: values, index };
  });
}

function metricNameOf({ labels }: Found): string {
  return typeof labels.__name__ === "string" ? labels.__name__ : "";
}

/** The series as selectors, with only the labels that tell them apart. */
function choicesOf(all: Found[]): string {
  const keys = new Set(all.flatMap(({ labels }) => Object.keys(labels)));
  const telling = [...keys].slice(0, 30).filter((key) => all.some(({ labels }) => labels[key] !== all[0].labels[key]));
  const valuesOf = (key: string): string[] => [...new Set(all.map(({ labels }) => quote(labels[key] ?? "")))];
  return listed(telling.map((key) => `${JSON.stringify(key).slice(1, -1)} (${listed(valuesOf(key))})`));
}

/** `name{label="value", other!="value"}`, where the name, the braces and the quotes may each be left out. */
function selectorOf(column: string, reading: Reading): (found: Found) => boolean {
  const braced = /^([^{]*)\{(.*)\}$/.exec(column);
  if (!braced && !column.includes("=")) {
    return ({ labels }) => Object.values(labels).includes(column);
  }
  const [name, body] = braced ? [braced[1].trim(), braced[2].trim()] : ["", column];
  const tests = [(found: Found): boolean => !name || metricNameOf(found) === name];
  for (MATCHER.lastIndex = 0; MATCHER.lastIndex < body.length;) {
    const match = body.length <= 1000 ? MATCHER.exec(body) : null;
    if (!match) reading.refuse(`\`column\` is ${quote(column)}. Choose series as in code="200", method!="GET".`);
    const value = match[3] ?? match[4] ?? match[5].trim();
    tests.push(({ labels }) => ((labels[match[1]] ?? "") === value) === (match[2] === "="));
  }
  return (found) => tests.every((test) => test(found));
}

function select(all: Found[], reading: Reading): Found[] {
  const { column = "*" } = reading.options;
  if (column === "*") return all;
  const matching = all.filter(selectorOf(String(column).trim(), reading));
  if (typeof column === "number" && all[column - 1]) return [all[column - 1]];
  if (matching.length > 0) return matching;
  const choices = all.length > 1 ? `The ${all.length} series differ in ${choicesOf(all)}` : "There is only one";
  return reading.refuse(`No series matches \`column\` ${quote(column)}. ${choices}.`);
}

/** Leaves the series whose sum is a number of requests. */
function addable(selected: Found[], reading: Reading): Found[] {
  const names = [...new Set(selected.map(metricNameOf))];
  if (names.length > 1) {
    reading.refuse(`The file has several metrics: ${listed(names.map(quote))}. Name one in \`column\`.`);
  }
  if (selected.some(({ labels }) => "quantile" in labels) || /_(?:sum|seconds|bytes)(?:_total)?$/.test(names[0])) {
    reading.refuse("These series measure times or sizes. Export a count of requests, such as the metric's `_count`.");
  }
  // A histogram's buckets are cumulative: the last one holds every request.
  const whole = selected.filter(({ labels }) => (labels.le ?? "+Inf") === "+Inf");
  if (whole.length === 0) reading.refuse('These are buckets of a histogram, without le="+Inf". Export its `_count`.');
  if (whole.length > 1 && reading.options.column === undefined) {
    reading.warn(`${whole.length} series were added up. \`column\` can choose among them by ${choicesOf(whole)}.`);
  }
  return whole;
}

function readSeries(found: Found, text: string, reading: Reading): Series {
  const name = metricNameOf(found);
  const kept: number[] = [];
  const series: Series = {
    name: name || `series ${found.index + 1}`,
    atMs: [],
    values: [],
    declared: declaredByName(name),
    placeOf: (index) => placeOfSample(text, found.index, kept[index]),
  };
  let lastMs = -Infinity;
  for (const [index, sample] of found.samples.entries()) {
    const refuse = (message: string): never => reading.refuse(message, placeOfSample(text, found.index, index));
    const atMs = timeMsOf(sample);
    const written = membersOf(sample)[1];
    if (Number.isNaN(atMs)) refuse('A sample is a Unix time in seconds and a value: [1795424400, "12.5"].');
    if (atMs <= lastMs) refuse("This sample is not later than the one before it.");
    lastMs = atMs;
    if (written === "NaN" || written === null) continue;
    const value = scalarOf(written);
    if (!(value >= 0 && value < VALUE_MAX)) refuse(`${quote(written)} is not a rate or a count of requests.`);
    kept.push(index);
    series.atMs.push(atMs);
    series.values.push(value);
  }
  return series;
}

/** NaN unless the sample has a time in seconds. */
function timeMsOf(sample: unknown): number {
  const atMs = Math.round(scalarOf(membersOf(sample)[0]) * 1000);
  return atMs >= 0 && atMs < 1e14 ? atMs : Number.NaN;
}

function scalarOf(value: unknown): number {
  return typeof value === "number" || (typeof value === "string" && value.trim()) ? Number(value) : Number.NaN;
}

export async function readPrometheus(reading: Reading): Promise<Recording> {
  const text = await wholeTextOf(reading);
  const inFile = seriesIn(parseJson(text, reading), reading);
  const found = addable(select(inFile, reading), reading);
  const all = found.map((each) => readSeries(each, text, reading));
  const empty = found.reduce((sum, { samples }, index) => sum + samples.length - all[index].values.length, 0);
  if (empty > 0) reading.warn(`Left out ${counted(empty, "sample")} with no value (NaN).`);
  const originMs = min(inFile, ({ samples }) => timeMsOf(samples[0])) ?? 0;
  return recordingOfSeries(all, originMs, reading);
}
