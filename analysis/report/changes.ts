import { type Document, isMap } from "../../sim/scenario/paths.js";

const VALUE_LENGTH_MAX = 600;
const ENTRIES_MAX = 12;

/** What `changed` sets differently from `base`, as a scenario would write it: `services.api.workers: 8`. */
export function changesOf(base: Document, changed: Document): string[] {
  return differences(base, { ...changed, name: base.name, description: base.description }, []);
}

function differences(before: unknown, after: unknown, path: string[]): string[] {
  if (before === after) return [];
  if (isMap(before) && isMap(after)) {
    const keys = [...new Set([...Object.keys(after), ...Object.keys(before)])];
    return keys.flatMap((key) => differences(before[key], after[key], [...path, key]));
  }
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length) {
    return after.flatMap((entry, at) => differences(before[at], entry, [...path, String(entry?.name ?? at)]));
  }
  return [`${path.join(".")}: ${after === undefined ? "removed" : briefly(after)}`];
}

/** A value in YAML's one-line style, cut short if it is long. */
export function briefly(value: unknown): string {
  const text = [...flow(value)];
  return text.length > VALUE_LENGTH_MAX ? `${text.slice(0, VALUE_LENGTH_MAX).join("")}…` : text.join("");
}

function flow(value: unknown): string {
  // A traffic file becomes thousands of stages, which would hide the keys that follow them.
  if (Array.isArray(value) && value.length > ENTRIES_MAX)
    return `[${value.slice(0, 3).map(flow).join(", ")}, and ${value.length - 3} more]`;
  if (Array.isArray(value)) return `[${value.map(flow).join(", ")}]`;
  if (!isMap(value)) return String(value);
  const pairs = Object.entries(value).map(([key, inner]) => `${key}: ${flow(inner)}`);
  return pairs.length > 0 ? `{ ${pairs.join(", ")} }` : "{}";
}
