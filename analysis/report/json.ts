import { chunksOf } from "./files.js";

/** The parts of a summary that grow with the number of cells, instances and buckets. */
const LARGE = new Set(["results", "worst_run", "series"]);

/** What `JSON.stringify` gives and a newline, in chunks: a large summary is longer than V8's longest string. */
export function* jsonChunks(summary: unknown): Generator<Uint8Array> {
  yield* chunksOf(piecesOf(summary));
  yield Buffer.from("\n");
}

function* piecesOf(value: unknown): Generator<string> {
  if (typeof value !== "object" || value === null) return yield JSON.stringify(value);
  const isList = Array.isArray(value);
  const entries = Object.entries(value).filter(([, entry]) => entry !== undefined);
  yield isList ? "[" : "{";
  for (const [index, [key, entry]] of entries.entries()) {
    yield `${index > 0 ? "," : ""}${isList ? "" : `${JSON.stringify(key)}:`}`;
    if (isList || LARGE.has(key)) yield* piecesOf(entry);
    else yield JSON.stringify(entry);
  }
  yield isList ? "]" : "}";
}

export function jsonFile(summary: unknown): Uint8Array {
  return Buffer.concat([...jsonChunks(summary)]);
}
