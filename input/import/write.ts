import { group } from "d3-array";
import { isMap, valueAt } from "../../sim/scenario/paths.js";
import type { Path } from "../../sim/scenario/problems.js";
import type { Diagnostic, Position } from "../source.js";
import { Block, type Draft, entriesOf, Leaf, type Note, noted, plain } from "./draft.js";
import { placeText } from "./log.js";

const COMMENT_COLUMN_MAX = 64;
const WIDTH = 118;

/** The scenario with its `placeholders`: the path of each guess, and the value that was guessed. */
export function withPlaceholders(scenario: Block): Block {
  const guesses: [string, Leaf][] = [];
  const visit = (draft: Draft, path: string[]): void => {
    if (draft instanceof Block) for (const [key, child] of entriesOf(draft)) visit(child, [...path, key]);
    // By name, so that the path still holds when entries are added above it.
    else if (Array.isArray(draft))
      draft.forEach((child, index) => void visit(child, [...path, String(valueAt(plain(child), ["name"]) ?? index)]));
    else if (draft.guess) guesses.push([[...path, ...draft.guess].join("."), noted(valueAt(draft.value, draft.guess))]);
  };
  visit(scenario, []);
  const remark = "results warn of each while its path still has this value";
  return new Block({ ...scenario.keys, placeholders: new Block(Object.fromEntries(guesses), { remark }) });
}

/** The user's own line behind a path of the scenario, or behind the nearest thing around it. */
export function originOf(draft: Draft | undefined, [key, ...rest]: Path): Position | undefined {
  if (draft === undefined) return undefined;
  if (Array.isArray(draft)) return originOf(draft[Number(key ?? 0)], rest);
  if (draft instanceof Leaf) return draft.note.from;
  const inner = key !== undefined && Object.hasOwn(draft.keys, key) ? originOf(draft.keys[key], rest) : undefined;
  return inner ?? draft.note.from ?? (draft.keys.call instanceof Leaf ? draft.keys.call.note.from : undefined);
}

/** Bare where YAML reads it back as the same text; otherwise as JSON, which YAML also reads. */
function scalarText(value: unknown): string {
  const isBare =
    typeof value === "string" && /^[\p{L}\d](?:[\p{L}\d_./%-]|:(?=.))*$/u.test(value) && Number.isNaN(Number(value));
  return isBare && !/^(?:true|false|null)$/i.test(value) ? value : JSON.stringify(value);
}

function flowText(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(flowText).join(", ")}]`;
  if (!isMap(value)) return scalarText(value);
  return `{ ${Object.entries(value)
    .map(([key, entry]) => `${scalarText(key)}: ${flowText(entry)}`)
    .join(", ")} }`;
}

type Line = [code: string, comment: string];

function commentOf({ from, remark }: Note, guess?: string[]): string {
  const place = from && placeText(from);
  if (!guess) return [place, remark].filter(Boolean).join(", ");
  return `${["PLACEHOLDER", ...guess].join(" ")}: ${remark}${place ? ` (${place})` : ""}`;
}

/** `head` is what stands before the value: an indent, and a key with its colon or a dash. */
function linesOf(head: string, draft: Draft, indent: string): Line[] {
  if (draft instanceof Leaf) return [[`${head} ${flowText(draft.value)}`, commentOf(draft.note, draft.guess)]];
  const inner = `${indent}  `;
  if (Array.isArray(draft)) return [[head, ""], ...draft.flatMap((entry) => linesOf(`${inner}-`, entry, inner))];
  const lines = entriesOf(draft).flatMap(([key, child]) => linesOf(`${inner}${scalarText(key)}:`, child, inner));
  if (lines.length === 0) return [[`${head} {}`, commentOf(draft.note)]];
  if (!head.endsWith("-")) return [[head, commentOf(draft.note)], ...lines];
  return lines.with(0, [`${head} ${lines[0][0].trimStart()}`, lines[0][1]]);
}

/** File names end up in comments, and a line break in one would start a line of YAML. */
function printable(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]/gu, "\ufffd");
}

function aligned(lines: Line[]): string {
  const column = lines.reduce(
    (most, [code, comment]) => (comment && code.length <= COMMENT_COLUMN_MAX ? Math.max(most, code.length) : most),
    0,
  );
  return lines
    .map(([code, comment]) => (comment ? `${code.padEnd(column)}  # ${printable(comment)}` : code))
    .join("\n");
}

function wrapped(text: string, first: string, next: string): string {
  const lines = [first];
  for (const word of printable(text).split(" ")) {
    if (lines[lines.length - 1].length + word.length >= WIDTH && lines[lines.length - 1].length > next.length)
      lines.push(next);
    lines[lines.length - 1] += ` ${word}`;
  }
  return lines.join("\n");
}

function paragraphsOf(scenario: Block): string[] {
  const entries = entriesOf(scenario);
  const top = entries
    .filter(([, draft]) => draft instanceof Leaf)
    .flatMap(([key, draft]) => linesOf(`${key}:`, draft, ""));
  const sections = entries.flatMap(([key, draft]) => {
    if (!(draft instanceof Block)) return [];
    if (key !== "services") return aligned(linesOf(`${key}:`, draft, ""));
    const services = entriesOf(draft).map(([name, service]) =>
      aligned(linesOf(`  ${scalarText(name)}:`, service, "  ")),
    );
    return `services:\n${services.join("\n\n")}`;
  });
  return [aligned(top), ...sections];
}

export function yamlOf(scenario: Block, files: string[], leftOut: Diagnostic[]): string {
  const header = [
    wrapped(`Imported by Brownout from ${files.join(", ")}.`, "#", "#"),
    "# Each value names the line that it came from. A PLACEHOLDER is a guess at what those files cannot tell: replace",
    "# each one before you trust a result. Then add `events` that break things, and the `slo` that should hold.",
  ];
  const omissions = [...group(leftOut, ({ message }) => message)].map(([message, places]) =>
    wrapped(`${places.map(placeText).join(", ")}: ${message}`, "# -", "#  "),
  );
  const footer = omissions.length > 0 ? [["# Not modelled, or modelled differently:", ...omissions].join("\n")] : [];
  return `${[header.join("\n"), ...paragraphsOf(scenario), ...footer].join("\n\n")}\n`;
}
