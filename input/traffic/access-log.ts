import { ValueError } from "../../sim/scenario/units.js";
import { RequestTally, refuseRateOptions } from "./requests.js";
import { forEachLine, LINE_END } from "./text.js";
import { timeOf } from "./times.js";
import { counted, lineStart, type Reading, type Recording } from "./traffic.js";

interface Entry {
  time: string;
  /** NaN if the line has none. */
  status: number;
  /** NGINX's `$request_time`. */
  seconds?: number;
}

/** `[time] "request" status`, the part that the common and combined formats and their extensions share. */
const COMMON = /\[(\d[^[\]]{15,40})\] [^"[]{0,200}"[^"\\]*(?:\\.[^"\\]*)*"(?: "?(\d{3})\b"?)?/g;
const REQUEST_TIME = /^(?:(?:rt|request_time|req_time)[=:])?"?(\d{1,6}\.\d{3})"?[,\r]?$/;
const JSON_TIME = /"(?:@?timestamp|time|time_local|time_iso8601|ts|msec|start_time)"\s*:\s*"?([^",}]{8,40})/;
const JSON_STATUS = /"(?:status|status_code|response_code)"\s*:\s*"?(\d{1,3})\b/;
const JSON_REQUEST_TIME = /"request_time"\s*:\s*"?(\d{1,6}(?:\.\d+)?)["\s,}]/;

/** The first field after `from` that is seconds with three decimals. Quoted text is one field, whatever it holds. */
function requestTimeIn(text: string, from: number): number | undefined {
  for (let start = from + 1; start < text.length;) {
    const closing = text[start] === '"' ? text.indexOf('"', start + 1) : start;
    const space = closing < 0 ? -1 : text.indexOf(" ", closing);
    const end = space < 0 ? text.length : space;
    const match = end - start >= 5 && end - start < 30 ? REQUEST_TIME.exec(text.slice(start, end)) : null;
    if (match) return Number(match[1]);
    start = end + 1;
  }
  return undefined;
}

function entryOf(text: string): Entry | undefined {
  COMMON.lastIndex = 0;
  const common = text[0] === "{" ? null : COMMON.exec(text);
  if (common) return { time: common[1], status: Number(common[2]), seconds: requestTimeIn(text, COMMON.lastIndex) };
  const [time, status, seconds] = [JSON_TIME, JSON_STATUS, JSON_REQUEST_TIME].map((field) => field.exec(text)?.[1]);
  if (!time || !status) return undefined;
  return { time: time.trim(), status: Number(status), seconds: seconds ? Number(seconds) : undefined };
}

export function isAccessLog(head: string): boolean {
  return head.split(LINE_END).some((text) => !/^\s*[#[]\s*[\s{]/.test(text) && entryOf(text));
}

/** Neighbouring lines mostly share their second, so the last answer is kept. Gives NaN for what is no date. */
function timeReader(reading: Reading): (time: string) => number {
  const style = { dates: reading.options.dates, decimal: "point" } as const;
  let lastTime = "";
  let lastMs = Number.NaN;
  return (time) => {
    if (time === lastTime) return lastMs;
    lastTime = time;
    try {
      const { ms, kind } = timeOf(time, style);
      // A time in whole seconds was cut short, by half a second on average.
      lastMs = kind === "instant" || kind === "local" ? ms + (time.includes(".") ? 0 : 500) : Number.NaN;
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      lastMs = Number.NaN;
    }
    return lastMs;
  };
}

export async function readAccessLog(reading: Reading): Promise<Recording> {
  refuseRateOptions(reading);
  const tally = new RequestTally();
  const loggedMsOf = timeReader(reading);
  const unread = { count: 0, line: 0 };
  await forEachLine(reading, (text, line) => {
    const entry = text[0] === "#" ? undefined : entryOf(text);
    const loggedMs = entry ? loggedMsOf(entry.time) : Number.NaN;
    if (entry && !Number.isNaN(loggedMs)) {
      const latencyMs = entry.seconds === undefined ? undefined : entry.seconds * 1000;
      // NGINX logs a request when it ends. Ends bunch up after a stall, and arrivals do not.
      const startMs = loggedMs - (latencyMs ?? 0);
      // Failures are often instant, and an upgraded connection (101) lasts as long as its user stays.
      tally.add(startMs, line, entry.status < 200 || entry.status >= 400 ? undefined : latencyMs);
    } else if (/^\s*[^\s#]/.test(text) && unread.count++ === 0) unread.line = line;
  });
  const lines = `${counted(unread.count, "line")}, the first of them here,`;
  if (unread.count > Math.max(5, tally.requests / 10) || (unread.count > 0 && tally.requests === 0)) {
    reading.refuse(
      `${lines} cannot be read as requests, against ${tally.requests} that can. A request has [23/Nov/2026:09:00:00 +0000] "GET / HTTP/1.1" 200, as in the common log format. Remove the other lines.`,
      lineStart(unread.line),
    );
  }
  if (unread.count > 0) reading.warn(`Left out ${lines} with no time or no request.`, lineStart(unread.line));
  return tally.recording(reading);
}
