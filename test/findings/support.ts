import { parse } from "yaml";
import { compareCells } from "../../analysis/compare.js";
import { resolveCell } from "../../sim/scenario/cells.js";
import { runner } from "../support/runner.js";

/** The results of some variants in one case, by variant. One run each, unless `values` has `runs`. */
export async function resultsOf(written, variants = ["base"], inCase = "base", values = {}) {
  const cells = variants.map((variant) => resolveCell(parse(written), variant, inCase, { runs: 1, ...values }));
  const { summary } = await compareCells(cells, { runner });
  return Object.fromEntries(summary.results.map((result) => [result.variant, result]));
}

export function messagesOf(result) {
  return Object.fromEntries(result.findings.toReversed().map(({ rule, message }) => [rule, message]));
}

/** Each rule's first message, for the scenario as written with `values` applied. */
export async function findingsIn(written, values = {}) {
  return messagesOf((await resultsOf(written, ["base"], "base", values)).base);
}

/** The number that a pattern's first group catches in a message. */
export function figureIn(message, pattern) {
  return Number(pattern.exec(message)?.[1].replaceAll(",", ""));
}
