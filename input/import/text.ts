import { refuse, startOf } from "./log.js";

export const FILE_BYTES_MAX = 16 * 2 ** 20;

/** A configuration file that has been read. */
export interface Source {
  file: string;
  text: string;
}

export function checkSize(file: string, bytes: number): void {
  if (bytes <= FILE_BYTES_MAX) return;
  refuse(startOf(file), `A configuration file may be at most ${FILE_BYTES_MAX / 2 ** 20} MiB.`);
}

/** Without a byte-order mark, and with one kind of line end. */
export function sourceOf(file: string, saved: string): Source {
  checkSize(file, Buffer.byteLength(saved));
  if (saved.includes("\0"))
    refuse(startOf(file), "This is not UTF-8 text; it may be UTF-16 or binary. Save it as UTF-8.");
  return { file, text: saved.replace(/^\ufeff+/, "").replace(saved.includes("\n") ? /\r\n/g : /\r/g, "\n") };
}
