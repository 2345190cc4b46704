import type { OutputFiles } from "../files.js";
import { chartPng } from "./png.js";

const STEM_CHARACTERS_MAX = 50;

/**
 * A file name without an ending, from any text, that no file system reads as a path, a device or another name in
 * `taken`. It is added to `taken`.
 */
export function fileStem(text: string, taken: Set<string> = new Set()): string {
  const words = text
    .normalize("NFKC")
    .toLowerCase()
    .match(/[\p{L}\p{N}\p{M}]+/gu) ?? ["chart"];
  const cut = [...words.join("-")].slice(0, STEM_CHARACTERS_MAX).join("");
  const stem = /^(con|prn|aux|nul|com\d|lpt\d)$/.test(cut) ? `${cut}-chart` : cut;
  let unique = stem;
  for (let copy = 2; taken.has(unique); copy++) unique = `${stem}-${copy}`;
  taken.add(unique);
  return unique;
}

/** `charts/NAME.svg` and `charts/NAME.png` for each. Names may be users' text. */
export async function chartFiles(charts: Iterable<{ name: string; svg: string }>): Promise<OutputFiles> {
  const taken = new Set<string>();
  // Other threads draw each picture while the next chart is made.
  const pairs = Array.from(charts, async ({ name, svg }): Promise<[string, string | Uint8Array][]> => {
    const path = `charts/${fileStem(name, taken)}`;
    return [
      [`${path}.svg`, svg],
      [`${path}.png`, await chartPng(svg)],
    ];
  });
  return new Map((await Promise.all(pairs)).flat());
}
