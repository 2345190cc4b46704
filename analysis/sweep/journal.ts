import { closeSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import type { Figures } from "../tally.js";

/** Finished runs by key, which outlive the process. */
export interface RunStore {
  get(key: string): Figures | undefined;
  put(key: string, figures: Figures): void;
}

const JOURNAL_NAME = /^[0-9a-f]{24}\.journal$/;
const ABANDONED_AFTER_MS = 30 * 86_400_000;

type NamesEntry = { id: number; names: string[] };
type RunEntry = { key: string; id: number; values: (number | null)[]; objectives: Figures["objectives"] };

/**
 * A file that each run is appended to as it ends, so that even a kill loses none. A line is a checksum and a JSON
 * entry; one that was torn or damaged is passed over, and its run is done again. If the file cannot be written the
 * sweep goes on without it.
 */
export class Journal implements RunStore {
  private readonly file: string;
  private readonly found = new Map<string, RunEntry>();
  /** Metric names are written once for each set of them, under their checksum. */
  private readonly names = new Map<number, string[]>();
  private descriptor: number | null = null;
  private isWritable = true;

  /** `digest` must differ whenever the runs would. */
  constructor(
    private readonly folder: string,
    digest: string,
    private readonly warn: (message: string) => void,
  ) {
    this.file = join(folder, `${digest}.journal`);
    this.attempt(() => {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      this.descriptor = openSync(this.file, "a", 0o600);
      this.read(readFileSync(this.file, "utf8"));
      // Ends a line that a kill may have torn.
      writeFileSync(this.descriptor, "\n");
      this.removeAbandoned();
    });
  }

  /** The runs of an earlier attempt that have not been taken yet. */
  get size(): number {
    return this.found.size;
  }

  get(key: string): Figures | undefined {
    const entry = this.found.get(key);
    const names = entry && this.names.get(entry.id);
    if (!entry || !names) return undefined;
    this.found.delete(key);
    const metrics = Object.fromEntries(names.map((name, index) => [name, entry.values[index]]));
    return { metrics, objectives: entry.objectives };
  }

  put(key: string, { metrics, objectives }: Figures): void {
    const names = Object.keys(metrics);
    const id = crc32(names.join("\n"));
    if (!this.names.has(id)) this.append({ id, names });
    this.names.set(id, names);
    this.append({ key, id, values: Object.values(metrics), objectives });
  }

  close(): void {
    if (this.descriptor !== null) closeSync(this.descriptor);
    this.descriptor = null;
  }

  /** For when the result is safe elsewhere. */
  discard(): void {
    this.close();
    this.attempt(() => rmSync(this.file, { force: true }), true);
  }

  private read(text: string): void {
    for (const line of text.split("\n")) {
      const json = line.slice(line.indexOf(" ") + 1);
      if (!line.startsWith(`${crc32(json)} {`)) continue;
      const entry: NamesEntry | RunEntry = JSON.parse(json);
      if ("names" in entry) this.names.set(entry.id, entry.names);
      else this.found.set(entry.key, entry);
    }
  }

  private append(entry: NamesEntry | RunEntry): void {
    const { descriptor } = this;
    if (descriptor === null || !this.isWritable) return;
    const json = JSON.stringify(entry);
    this.attempt(() => writeFileSync(descriptor, `${crc32(json)} ${json}\n`));
  }

  private removeAbandoned(): void {
    for (const name of readdirSync(this.folder).filter((entry) => JOURNAL_NAME.test(entry))) {
      const file = join(this.folder, name);
      const changedMs = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
      if (Date.now() - changedMs > ABANDONED_AFTER_MS) rmSync(file, { force: true });
    }
  }

  private attempt(action: () => void, isQuiet: boolean = false): void {
    try {
      action();
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code === undefined) throw error;
      this.isWritable = false;
      if (!isQuiet) this.warn(`If this sweep is interrupted, it cannot be picked up: ${message}`);
    }
  }
}
