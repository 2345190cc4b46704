/** An output folder's content, by path below it, with `/` between folders. */
export type OutputFiles = Map<string, string | Uint8Array>;

const CHUNK_CHARACTERS = 32_768;

/** Text as bytes, a little at a time, so that no long string is ever made or waits for the garbage collector. */
export function* chunksOf(pieces: Iterable<string>): Generator<Uint8Array> {
  let text = "";
  for (const piece of pieces) {
    text += piece;
    if (text.length < CHUNK_CHARACTERS) continue;
    yield Buffer.from(text);
    text = "";
  }
  yield Buffer.from(text);
}
