import { createReadStream } from "node:fs";

/** A file, a pipe or standard input (`-`) as text. It stops reading once past `bytesMax`, for the caller to refuse. */
export async function readUpTo(file: string, bytesMax: number): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > bytesMax) break;
  }
  return Buffer.concat(chunks).toString("utf8");
}

/** Why a file could not be opened or read. What is not the system's error is a bug, and is thrown again. */
export function whyUnreadable(error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === undefined) throw error;
  if (code === "EISDIR") return "This is a folder. Name a file in it.";
  return code === "ENOENT" ? "There is no such file." : `This file cannot be read (${message}).`;
}
