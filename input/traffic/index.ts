import { InputError } from "../source.js";
import { isAccessLog, readAccessLog } from "./access-log.js";
import { jmeterLayoutOf, readJmeter } from "./jmeter.js";
import { isPrometheus, readPrometheus } from "./prometheus.js";
import { stagesOf } from "./stages.js";
import { tableLayoutOf } from "./table.js";
import { readRateTable } from "./table-rates.js";
import { headOf } from "./text.js";
import { Reading, type Recording, type Traffic, type TrafficOptions } from "./traffic.js";

export type { Latency, Traffic, TrafficOptions, TrafficStage } from "./traffic.js";

const TRAFFIC_NAME = /\.(?:csv|tsv|jtl|log(?:[.-]\d+)?)(?:\.gz)?$/i;

type Reader = (reading: Reading) => Promise<Recording>;

function readerOf(head: string): Reader | undefined {
  if (isPrometheus(head)) return readPrometheus;
  const jmeter = jmeterLayoutOf(head);
  if (jmeter) return (reading) => readJmeter(reading, jmeter);
  if (isAccessLog(head)) return readAccessLog;
  const table = /^\s*[{<]/.test(head) ? undefined : tableLayoutOf(head);
  return table && ((reading) => readRateTable(reading, table));
}

function whyNoFormatFits(head: string): string {
  if (head.trim() === "") return "The file is empty.";
  if (head.includes("\0")) return "This is not UTF-8 text. Save it as CSV in UTF-8; a packed log must end in .gz.";
  if (/<testResults\b/.test(head)) return "This is JMeter's XML. Save with jmeter.save.saveservice.output_format=csv.";
  if (/^\s*[[{]/.test(head)) return "This is neither the answer of Prometheus's /api/v1/query_range nor an access log.";
  return 'No row has a time and a rate, as in "2026-11-23 09:00:00,120", and this is not Prometheus JSON, a JMeter CSV or an access log in the common format.';
}

/** A recording of traffic as a client's stages. Throws an `InputError` that names the place and the way out. */
export async function readTraffic(file: string, options: TrafficOptions = {}): Promise<Traffic> {
  const reading: Reading = new Reading(file, options);
  const head = await headOf(reading);
  const read = readerOf(head) ?? reading.refuse(whyNoFormatFits(head));
  const recording = await read(reading);
  const stages = stagesOf(recording, reading);
  if (stages.length === 1 && stages[0].rate === "0/s") reading.warn("The rate is 0 throughout: nothing is sent.");
  const { latency, endMs, atMs } = recording;
  return { stages, spanMs: endMs - atMs[0], ...(latency && { latency }), warnings: reading.warnings };
}

/** Whether `readTraffic` is the one to read this file, or to say what is wrong with it: by its name or its start. */
export async function isTrafficFile(file: string): Promise<boolean> {
  if (TRAFFIC_NAME.test(file)) return true;
  if (/\.(?:conf|ya?ml|properties|template)$/i.test(file)) return false;
  try {
    const head = await headOf(new Reading(file, {}));
    // A tab-aligned directive can hold two numbers, so configuration is ruled out by its braces.
    return isPrometheus(head) || (!/^[^#\n]*\{[ \t]*\r?$/m.test(head) && readerOf(head) !== undefined);
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}
