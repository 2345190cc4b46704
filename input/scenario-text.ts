import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap, type YAMLSeq } from "yaml";
import { isMap as isPlainMap, valueAt } from "../sim/scenario/paths.js";
import { type Path, quote } from "../sim/scenario/problems.js";
import { NESTING_MAX, parseSyntax, type Syntax, TOO_DEEP } from "./scenario-syntax.js";
import { type Diagnostic, InputError, type Position } from "./source.js";

/** The most values that aliases may stand for, in all. */
export const ALIASED_VALUES_MAX = 200_000;

/** Plain data that remembers where it was written. */
export interface Located {
  value: unknown;
  /** Where the value at `path` is, or with `atKey` its key. For what is missing, the nearest parent's key. */
  positionOf(path: Path, atKey?: boolean): Position;
}

type Offsets = { key: number; value: number };
type Anchored = { value: unknown; size: number; height: number };

const CURLY_QUOTED = /^(?:[“„”](.*)[”“]|[‘‚’](.*)[’‘])$/su;

/** The library's own conversion forgets positions, and takes quadratic time over keys and over aliases. */
class Reader {
  readonly diagnostics: Diagnostic[] = [];
  readonly offsets = new Map<unknown, Map<string | number, Offsets>>();
  private readonly anchors = new Map<string, Anchored>();
  private values = 0;
  private aliasedValues = 0;
  private deepest = 0;

  constructor(private readonly syntax: Syntax) {}

  read(node: ParsedNode | null, depth: number): unknown {
    if (node === null) return null;
    if (depth > NESTING_MAX) this.refuse(node, TOO_DEEP);
    if (isAlias(node)) return this.readAlias(node, node.source, depth);
    const [valuesBefore, deepestBefore] = [this.values++, this.deepest];
    this.deepest = depth;
    if (node.anchor) this.anchors.delete(node.anchor);
    const value = isMap(node)
      ? this.readMap(node, depth + 1)
      : isSeq(node)
        ? this.readList(node, depth + 1)
        : this.readScalar(node);
    if (node.anchor) {
      this.anchors.set(node.anchor, { value, size: this.values - valuesBefore, height: this.deepest - depth });
    }
    this.deepest = Math.max(this.deepest, deepestBefore);
    return value;
  }

  private readAlias(node: ParsedNode, name: string, depth: number): unknown {
    const anchored = this.anchors.get(name);
    if (!anchored) this.refuse(node, `The alias *${name} needs a finished anchor &${name} above it.`);
    this.values += anchored.size;
    this.aliasedValues += anchored.size;
    this.deepest = Math.max(this.deepest, depth + anchored.height);
    if (this.deepest > NESTING_MAX) this.refuse(node, TOO_DEEP);
    if (this.aliasedValues > ALIASED_VALUES_MAX) {
      this.refuse(node, `Aliases stand for more than ${ALIASED_VALUES_MAX} values, which is the limit.`);
    }
    return anchored.value;
  }

  private readScalar(node: Scalar.Parsed): unknown {
    if (typeof node.value !== "string") return node.value;
    const text = node.value.normalize("NFC");
    if (text.includes("\ufffd")) this.report(node, "This text is not UTF-8. Save the file as UTF-8.");
    if (node.type !== "PLAIN") return text;
    const quoted = CURLY_QUOTED.exec(text);
    if (quoted && !/[“”]/.test(quoted[1] ?? "")) return quoted[1] ?? quoted[2];
    if (/^“[^”]*$/.test(text)) this.report(node, 'This curly quote is never closed. Use straight ones: "...".');
    return text;
  }

  private readList(node: YAMLSeq.Parsed, depth: number): unknown[] {
    const list = node.items.map((item) => this.read(item, depth));
    this.offsets.set(list, new Map(node.items.map(({ range: [at] }, index) => [index, { key: at, value: at }])));
    return list;
  }

  private readMap(node: YAMLMap.Parsed, depth: number): Record<string, unknown> {
    const map: Record<string, unknown> = {};
    const offsets = new Map<string, Offsets>();
    const own = new Set<string>();
    this.offsets.set(map, offsets);
    for (const { key: keyNode, value: valueNode } of node.items) {
      const key = this.readKey(keyNode, depth);
      const value = this.read(valueNode, depth);
      if (key === "<<") this.merge(keyNode, [value].flat(), map, offsets);
      else if (own.has(key)) {
        const { line } = this.syntax.positionAt(offsets.get(key)?.key ?? 0);
        this.report(keyNode, `The key ${quote(key)} is given twice. The first is on line ${line}.`);
      } else {
        if (valueNode === null && key.includes(":"))
          this.report(keyNode, `${quote(key)} needs a space after its colon.`);
        own.add(key);
        map[key] = value;
        offsets.set(key, { key: keyNode.range[0], value: (valueNode ?? keyNode).range[0] });
      }
    }
    return map;
  }

  private readKey(node: ParsedNode, depth: number): string {
    const value = this.read(node, depth);
    if (typeof value === "object" && !isScalar(node)) {
      this.refuse(node, "A key must be a name, not a list or a map. If this is a template, render it first.");
    }
    // A variant called 1.10 keeps its last digit.
    const key = typeof value !== "string" && isScalar(node) ? node.source : String(value);
    if (key === "__proto__") this.refuse(node, `${quote(key)} cannot be used as a name.`);
    return key;
  }

  /** A map's own keys win over merged ones wherever they stand, and an earlier source wins over a later one. */
  private merge(at: ParsedNode, sources: unknown[], map: Record<string, unknown>, offsets: Map<string, Offsets>): void {
    for (const source of sources) {
      if (!isPlainMap(source)) this.refuse(at, `\`<<\` merges maps, not ${quote(source)}.`);
      for (const [key, place] of this.offsets.get(source) ?? []) {
        if (Object.hasOwn(map, key)) continue;
        map[key] = source[key];
        offsets.set(String(key), place);
      }
    }
  }

  private report(node: ParsedNode, message: string): void {
    this.diagnostics.push({ ...this.syntax.positionAt(node.range[0]), message });
  }

  private refuse(node: ParsedNode, message: string): never {
    this.report(node, message);
    throw new InputError(this.diagnostics);
  }
}

/** YAML or JSON as plain data, with anchors and merge keys resolved and text in NFC. Throws `InputError`. */
export function readLocated(text: string, file: string): Located {
  const syntax = parseSyntax(text, file);
  const reader = new Reader(syntax);
  const value = reader.read(syntax.root, 0);
  if (reader.diagnostics.length > 0) throw new InputError(reader.diagnostics);
  return locatedBy(value, reader.offsets, syntax.root?.range[0] ?? 0, syntax.positionAt);
}

/** Apart from the reader, so that the syntax tree, which is many times the size of the file, can be freed. */
function locatedBy(value: unknown, offsets: Reader["offsets"], start: number, at: Syntax["positionAt"]): Located {
  function positionOf(path: Path, atKey: boolean = false): Position {
    let node = value;
    let place: Offsets = { key: start, value: start };
    for (const key of path) {
      const next = offsets.get(node)?.get(key);
      if (!next) return at(place.key);
      [node, place] = [valueAt(node, [key]), next];
    }
    // A map or a list may begin lines below its key, which is what the reader looks for.
    return at(atKey || typeof node === "object" ? place.key : place.value);
  }
  return { value, positionOf };
}
