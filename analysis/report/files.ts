/** An output folder's content, by path below it, with `/` between folders. */
export type OutputFiles = Map<string, string | Uint8Array>;
