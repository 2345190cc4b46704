import { quote } from "../../sim/scenario/problems.js";
import { ValueError } from "../../sim/scenario/units.js";
import { DELIMITERS, isBlank, type Row, rowsOfHead, SUMMARY, streamRows } from "./csv.js";
import { amountOf, numberOf } from "./numbers.js";
import { RequestTally, refuseRateOptions } from "./requests.js";
import { plainText } from "./text.js";
import { dateOrderOf, type TimeStyle, timeOf } from "./times.js";
import { lineStart, type Reading, type Recording } from "./traffic.js";

/** JMeter's own order, for a file saved without field names. */
const FIELDS = [
  "timestamp",
  "elapsed",
  "label",
  "responsecode",
  "responsemessage",
  "threadname",
  "datatype",
  "success",
];
const TRANSACTION = "Number of samples in transaction";

export interface JmeterLayout {
  delimiter: string;
  fields: string[];
  /** The line of the header, or of the last line before the samples. */
  headerLine: number;
  firstRows: Row[];
}

interface Sample {
  startMs: number;
  /** Of a success only. */
  latencyMs?: number;
  label: string;
  thread: string;
  line: number;
}

function fieldsOf(cells: string[]): string[] {
  return cells.map((cell) => plainText(cell).toLowerCase().replace(/[ _-]/g, ""));
}

export function jmeterLayoutOf(head: string): JmeterLayout | undefined {
  for (const delimiter of DELIMITERS) {
    const rows = rowsOfHead(head, delimiter);
    for (const [index, { cells, line }] of rows.entries()) {
      const fields = fieldsOf(cells);
      const isHeader = fields.includes("timestamp") && fields.includes("elapsed");
      // A table of rates can have an `elapsed` column too, but then no other of JMeter's.
      if (isHeader && (fields.length === 2 || FIELDS.slice(2).some((field) => fields.includes(field)))) {
        return { delimiter, fields, headerLine: line, firstRows: rows.slice(index + 1) };
      }
      if (/^\d{13}$/.test(cells[0]) && /^\d+$/.test(cells[1]) && /^(true|false)$/.test(fields[7])) {
        return { delimiter, fields: FIELDS, headerLine: line - 1, firstRows: rows.slice(index) };
      }
    }
  }
  return undefined;
}

/** JMeter writes whole milliseconds, so a mark before three last digits can only group thousands. */
function wholeOf(cell: string, style: TimeStyle): number {
  if (/^\d{1,13}$/.test(cell)) return Number(cell);
  const amount = amountOf(plainText(cell));
  if (!amount || !/^(ms)?$/.test(amount.unit)) return Number.NaN;
  const isComma = /,\d{1,2}$|\.\d{3}$/.test(amount.digits);
  return numberOf(amount, style.decimal ?? (isComma ? "comma" : "point"));
}

function startMsOf(cell: string, style: TimeStyle): number {
  if (/^\d{13}$/.test(cell)) return Number(cell);
  if (/^\d[.,]\d{1,9}E\+?\d+$/i.test(cell)) {
    throw new ValueError(`A spreadsheet has rounded this time to ${cell}. Use the file as JMeter wrote it.`);
  }
  const { ms, kind } = timeOf(plainText(cell), style);
  if (kind === "instant" || kind === "local") return ms;
  throw new ValueError(`${quote(cell)} has no date. Save with jmeter.save.saveservice.timestamp_format=ms.`);
}

/** Sorts rows into requests and the rows that only sum others up: transactions, and parents of sub-results. */
class Samples {
  private readonly requests = new RequestTally();
  private readonly transactions = new RequestTally();
  private held: Sample | undefined;
  private sums = 0;

  add(sample: Sample, isTransaction: boolean): void {
    if (isTransaction) {
      this.transactions.add(sample.startMs, sample.line, sample.latencyMs);
      this.sums++;
    } else {
      // The requests of a redirect or a page follow their parent, as `label-0`, `label-1` and so on.
      if (sample.thread === this.held?.thread && sample.label === `${this.held.label}-0`) this.sums++;
      else this.release();
      this.held = sample;
    }
  }

  private release(): void {
    if (this.held) this.requests.add(this.held.startMs, this.held.line, this.held.latencyMs);
  }

  recording(reading: Reading): Recording {
    this.release();
    if (this.requests.requests === 0 && this.sums > 0) {
      reading.warn("The file has only transactions, and each was counted as one request.");
      return this.transactions.recording(reading);
    }
    if (this.sums > 0) reading.warn(`Left out the rows that sum up other rows, such as transactions: ${this.sums}.`);
    return this.requests.recording(reading);
  }
}

export async function readJmeter(reading: Reading, layout: JmeterLayout): Promise<Recording> {
  refuseRateOptions(reading);
  const { delimiter, fields, headerLine, firstRows } = layout;
  const [time, elapsed, label, , message, thread, , success] = FIELDS.map((field) => fields.indexOf(field));
  const firstTimes = firstRows.map(({ cells }) => cells[time] ?? "");
  const style = { ...reading.options, dates: reading.options.dates ?? dateOrderOf(firstTimes, false) };
  const samples = new Samples();

  function take(cells: string[], line: number): void {
    let field = time;
    try {
      const startMs = startMsOf(cells[time] ?? "", style);
      field = elapsed;
      const elapsedMs = wholeOf(cells[elapsed] ?? "", style);
      if (!(elapsedMs >= 0 && elapsedMs < 1e10)) {
        throw new ValueError(`\`elapsed\` is ${quote(cells[elapsed] ?? "")}, not a number of milliseconds.`);
      }
      const latencyMs = /^(?:false|0|no)$/i.test(cells[success] ?? "") ? undefined : elapsedMs;
      const sample = { startMs, latencyMs, label: cells[label] ?? "", thread: cells[thread] ?? "", line };
      samples.add(sample, cells[message]?.startsWith(TRANSACTION) ?? false);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      // Files that were joined repeat the header.
      if (isBlank(cells) || SUMMARY.test(cells[time] || cells[0]) || fieldsOf(cells)[time] === "timestamp") return;
      const column = cells.slice(0, field).reduce((sum, cell) => sum + cell.length + 1, 1);
      reading.refuse(error.message, { ...lineStart(line), column });
    }
  }

  await streamRows(reading, delimiter, (cells, line) => {
    if (line > headerLine) take(cells, line);
  });
  return samples.recording(reading);
}
