import { isMap } from "../../../sim/scenario/paths.js";
import type { Path } from "../../../sim/scenario/problems.js";
import type { Position } from "../../source.js";
import { refuse } from "../log.js";
import type { Source } from "../text.js";
import type { YamlDocument } from "../yaml.js";

/** One setting. A list of plain values is one too, joined with commas, as Spring also accepts it. */
export interface Property {
  /** The parts of its key, as written. */
  words: string[];
  text: string;
  at: Position;
}

/** The settings of one document of a file, by `relaxed` key. */
export type Layer = Map<string, Property>;

/** `maximum-pool-size`, `maximumPoolSize` and `MAXIMUM_POOL_SIZE` are one name. */
export function relaxed(key: string): string {
  return key.toLowerCase().replace(/[-_.[\]]/g, "");
}

function add(layer: Layer, written: string, text: string, at: Position): void {
  const key = written.replace(/\[\d+\]$/, "");
  const words = /^[A-Z0-9_]+$/.test(key) ? key.split("_") : (key.match(/(?<=\[)[^[\]]+(?=\])|[^.[\]]+/g) ?? []);
  const list = key === written ? undefined : layer.get(relaxed(key));
  layer.set(relaxed(key), list ? { ...list, text: `${list.text},${text}` } : { words, text, at });
}

const PROPERTIES_MAX = 100_000;
const KEY_CHARS_MAX = 1000;

export function layersOfYaml(documents: YamlDocument[]): Layer[] {
  let count = 0;
  return documents.map(({ value, positionOf }) => {
    const layer: Layer = new Map();
    const visit = (node: unknown, path: Path, key: string): void => {
      if (++count > PROPERTIES_MAX)
        refuse(positionOf(path), `A Spring file may have at most ${PROPERTIES_MAX} settings.`);
      if (key.length > KEY_CHARS_MAX || node === null) return;
      if (isMap(node))
        for (const name of Object.keys(node)) visit(node[name], [...path, name], key ? `${key}.${name}` : name);
      else
        add(
          layer,
          key,
          [node]
            .flat()
            .filter((it) => typeof it !== "object")
            .join(","),
          positionOf(path),
        );
    };
    visit(value, [], "");
    return layer;
  });
}

const ESCAPES: Record<string, string> = { t: "\t", n: "\n", r: "\r", f: "\f" };

function unescaped(text: string): string {
  return text.replace(/\\(?:u([\da-fA-F]{4})|(.?))/g, (_, code: string, char: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[char] ?? char),
  );
}

function isContinued(line: string): boolean {
  let slashes = 0;
  while (line[line.length - 1 - slashes] === "\\") slashes++;
  return slashes % 2 === 1;
}

/** A Java properties file, in which Spring Boot starts a new document at `#---`. */
export function layersOfProperties({ text, file }: Source): Layer[] {
  const layers: Layer[] = [new Map()];
  const lines = text.split("\n");
  for (let index = 0; index < lines.length; index++) {
    if (/^[#!]---\s*$/.test(lines[index])) layers.push(new Map());
    const pieces = [lines[index].trimStart()];
    if (pieces[0] === "" || "#!".includes(pieces[0][0])) continue;
    const at = { file, line: index + 1, column: lines[index].length - pieces[0].length + 1 };
    while (isContinued(pieces[pieces.length - 1]) && index + 1 < lines.length) {
      pieces.push((pieces.pop() ?? "").slice(0, -1), lines[++index].trimStart());
    }
    const line = pieces.join("");
    const [head, key] = /^((?:\\.|[^\s:=\\]){0,1000})\s*[:=]?\s*/.exec(line) ?? ["", ""];
    add(layers[layers.length - 1], unescaped(key), unescaped(line.slice(head.length)), at);
  }
  return layers;
}
