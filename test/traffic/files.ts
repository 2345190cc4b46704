import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";
import { readTraffic } from "../../input/traffic/index.js";
import { parseRatePerS, parseTimeMs } from "../../sim/scenario/units.js";

const folder = mkdtempSync(join(tmpdir(), "brownout-traffic-"));
afterAll(() => rmSync(folder, { recursive: true }));

export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
export const fixtureText = (name) => readFileSync(fixture(name), "utf8");

export function saved(content, name = "traffic") {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

export const trafficOf = (content, options = {}) => readTraffic(saved(content), options);

/** Stages on one line, as in `10/s 1m, 20/s`. */
export const brief = ({ stages }) => stages.map((stage) => Object.values(stage).join(" ")).join(", ");
export const stagesOf = async (content, options = {}) => brief(await trafficOf(content, options));

const placed = ({ line, column, message }) => `${line}:${column}: ${message}`;
export const warningsOf = ({ warnings }) => warnings.map(placed).join("\n");

/** `line:column: message`, or a failure of the test if the file is accepted. */
export async function refusalOf(content, options = {}) {
  const outcome = await trafficOf(content, options).catch((error) => error);
  if (!outcome.diagnostics) throw outcome instanceof Error ? outcome : new Error(`Accepted as ${brief(outcome)}`);
  return placed(outcome.diagnostics[0]);
}

export function requestsIn({ stages }) {
  return stages.reduce((sum, stage) => sum + (parseRatePerS(stage.rate) * parseTimeMs(stage.for ?? 0)) / 1000, 0);
}

export function ratePerSAt({ stages }, atMs) {
  let endMs = 0;
  const holds = (stage) => {
    endMs += stage.for ? parseTimeMs(stage.for) : Infinity;
    return atMs < endMs - 1e-6;
  };
  return parseRatePerS(stages.find(holds).rate);
}

export const START_S = 1_795_424_400;

export function logLine(second, tail = "") {
  const [, day, month, year, clock] = new Date((START_S + second) * 1000).toUTCString().split(" ");
  return `192.0.2.1 - - [${day}/${month}/${year}:${clock} +0000] "GET / HTTP/1.1" 200 12${tail}\n`;
}

/** A range query's answer from `[labels, values]`, with samples 10 s apart; `undefined` is a missing sample. */
export function matrix(...series) {
  const result = series.map(([metric, values]) => ({
    metric,
    values: values.flatMap((value, index) => (value === undefined ? [] : [[START_S + 10 * index, String(value)]])),
  }));
  return JSON.stringify({ status: "success", data: { resultType: "matrix", result } });
}
