import type { LimitResult, LimitSummary, Probe } from "../../limit/summary.js";
import { outcomeOf, rankedOf } from "../../limit/verdict.js";
import { written } from "../../range.js";
import { NO_VALUE } from "../format.js";
import { commandText } from "../terminal/notes.js";
import { heading } from "../terminal/subjects.js";
import { paragraph } from "../terminal/text.js";
import { cellFlags, openingText, type RunCommand, type Sheet, sheetText } from "./common.js";

export function amountText({ unit }: LimitSummary, amount: number | null): string {
  return amount === null ? NO_VALUE : String(written(amount, unit));
}

function breachOf({ probes, first_fails }: LimitResult): Probe["breach"] {
  return probes.find(({ value }) => value === first_fails)?.breach ?? null;
}

export function brokenText(breach: Probe["breach"]): string {
  return breach?.broken.map(({ rule }) => rule).join("; ") ?? "";
}

/** A row for each variant. */
export function limitSheet(summary: LimitSummary): Sheet {
  const { results, cases } = summary;
  const hasShapes = results.some(({ status }) => status !== "bracketed");
  const row = (result: LimitResult): string[] => [
    result.variant,
    amountText(summary, result.last_holds),
    amountText(summary, result.first_fails),
    ...(hasShapes ? [result.status === "bracketed" ? "" : result.status.replace("_", " ")] : []),
    ...(cases.length > 1 ? [result.worst_case ?? ""] : []),
    brokenText(breachOf(result)),
  ];
  const columns = [
    { label: "variant" },
    { label: "last holds", numeric: true },
    { label: "first fails", numeric: true },
    ...(hasShapes ? [{ label: "range" }] : []),
    ...(cases.length > 1 ? [{ label: "in case" }] : []),
    { label: "what breaks" },
  ];
  return { columns, rows: results.map(row) };
}

export function limitText(summary: LimitSummary, runCommand: RunCommand): string {
  const { path, results, unit } = summary;
  const range = `from ${amountText(summary, summary.low)} to ${amountText(summary, summary.high)}`;
  const uneven = results.length > 1 ? results.filter(({ status }) => status === "not_monotonic") : [];
  const replays = rankedOf(summary).flatMap((result) => {
    const breach = breachOf(result);
    if (!breach || result.first_fails === null) return [];
    const flags = cellFlags(result.variant, breach.case, { [path]: written(result.first_fails, unit) });
    const words = runCommand([...flags, "--seed", String(breach.seed), "--runs", "1"]);
    return [
      `${heading("Replay the run that failed", results.length > 1 ? result.variant : "")}\n${commandText(words)}`,
    ];
  });
  return [
    ...openingText(summary),
    `${heading(path, range)}\n${sheetText(limitSheet(summary))}`,
    ...uneven.map((result) => paragraph(`"${result.variant}" ${outcomeOf(summary, result)}.`, { lead: "  " })),
    ...replays.slice(0, 1),
  ].join("\n\n");
}
