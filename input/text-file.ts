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
