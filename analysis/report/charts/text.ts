const WIDE = /[\u1100-\u115f\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60\u{1f000}-\u{3ffff}@%MWmw]/u;
const NARROW = /[ !'(),\-./:;I[\]fijlrt|·]/;

/** Near enough to DejaVu Sans to lay out a chart without opening the font. */
export function textWidth(text: string, fontSize: number): number {
  let ems = 0;
  for (const character of text) ems += WIDE.test(character) ? 1 : NARROW.test(character) ? 0.36 : 0.64;
  return ems * fontSize;
}

/** Cuts the middle out of a text that is too wide: names that begin alike often differ at the end. */
export function shorten(text: string, width: number, fontSize: number): string {
  if (textWidth(text, fontSize) <= width) return text;
  const characters = [...text];
  for (let kept = Math.min(characters.length - 1, Math.ceil(width / fontSize / 0.36)); kept > 1; kept--) {
    // Of a few letters, the first tell more.
    const tail = kept < 10 ? 0 : Math.ceil(kept / 3);
    const short = `${characters.slice(0, kept - tail).join("")}…${characters.slice(characters.length - tail).join("")}`;
    if (textWidth(short, fontSize) <= width) return short;
  }
  return "…";
}

export function wrap(text: string, width: number, fontSize: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(/\s+/).filter(Boolean)) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && textWidth(joined, fontSize) <= width) lines[lines.length - 1] = joined;
    else lines.push(shorten(word, width, fontSize));
  }
  return lines;
}
