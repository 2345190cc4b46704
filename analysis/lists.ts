import { formatNumber } from "./report/format.js";

const SHOWN_MAX = 4;

/** `a, b and c`. */
export function listed(items: string[], joiner: string = "and"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${joiner} ${items.at(-1)}`;
}

/** `listed`, cut short when there are many. */
export function listedBriefly(items: string[]): string {
  const rest = `${formatNumber(items.length - SHOWN_MAX + 1)} more`;
  return listed(items.length > SHOWN_MAX ? [...items.slice(0, SHOWN_MAX - 1), rest] : items);
}

/** `"a", "b" and "c"`, cut short when there are many. */
export function listOf(names: string[]): string {
  return listedBriefly(names.map((name) => `"${name}"`));
}
