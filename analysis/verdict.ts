import { listOf } from "./lists.js";
import { demerits, type Judged, type Standing } from "./ranking.js";
import { formatMs, formatShare, plural } from "./report/format.js";
import { estimate, excludesZero, failingShareMax, pairedDifference } from "./statistics.js";
import type { Result } from "./summary.js";

/** What a clean record is worth: `10 clean runs still allow up to 26% of runs to fail`. */
export function proofOf(runs: number): string {
  const percent = failingShareMax(0, runs) * 100;
  // Rounded up, since it is a bound.
  const bound = percent < 1 ? Math.ceil(percent * 100) / 100 : Math.ceil(percent - 1e-9);
  return `${plural(runs, "clean run")} still ${runs === 1 ? "allows" : "allow"} up to ${bound}% of runs to fail`;
}

/** The answer of a comparison in plain words, from its variants in order of rank. */
export function verdictOf(standings: Standing[]): string {
  const sentences = standings.length === 1 ? aboutOne(standings[0]) : aboutSeveral(standings);
  return [...sentences, collapseOf(standings[0], standings.length === 1)].filter(Boolean).join(" ");
}

function aboutOne(standing: Standing): string[] {
  const { cases, hasObjectives, broken, worst } = standing;
  const figures = `${cases.length > 1 ? `In the worst case, "${worst.result.case}", ` : ""}${figuresOf(worst)}.`;
  if (!hasObjectives) return ["There are no objectives, so nothing was judged.", sentenceCase(figures)];
  if (broken.length === 0) {
    const where = cases.length > 1 ? " of every case" : "";
    return [
      `Every objective holds in every run${where}; ${proofOf(worst.successRates.length)}.`,
      sentenceCase(figures),
    ];
  }
  const rules = worst.result.slo.filter(({ holds }) => !holds);
  const [weakest] = rules.toSorted((a, b) => a.runs_held - b.runs_held);
  const runs = worst.successRates.length;
  const failure = `"${weakest.rule}" fails in ${runs - weakest.runs_held} of ${plural(runs, "run")}`;
  const count = worst.result.slo.length;
  const head =
    cases.length > 1
      ? `The objectives break in ${broken.length} of ${cases.length} cases`
      : count === 1
        ? "The objective is broken"
        : rules.length === count
          ? "Every objective is broken"
          : `${rules.length} of ${count} objectives ${rules.length === 1 ? "is" : "are"} broken`;
  return [`${head}: ${failure}${cases.length > 1 ? ` of "${worst.result.case}"` : ""}.`, sentenceCase(figures)];
}

function aboutSeveral(standings: Standing[]): string[] {
  const [first, second] = standings;
  const everywhere = standings.some(({ cases }) => cases.length > 1) ? " in every case" : "";
  const holders = standings.filter(({ hasObjectives, broken }) => hasObjectives && broken.length === 0);
  const where = first.cases.length > 1 ? `in its worst case, "${first.worst.result.case}", ` : "";
  const figures = `${where}${figuresOf(first.worst)}`;
  const doubt =
    first.worst.successRates.length === 1
      ? "One run cannot tell variants apart; use more --runs."
      : holders.length === 1
        ? nearMissOf(first, second)
        : doubtOf(first, standings.slice(1));
  if (holders.length === 1) return [`Only "${first.variant}" meets every objective${everywhere}: ${figures}.`, doubt];
  const names = holders.length === standings.length ? "All variants" : listOf(holders.map(({ variant }) => variant));
  const head = !standings.some(({ hasObjectives }) => hasObjectives)
    ? "There are no objectives, so the variants are ranked by success rate, then latency."
    : holders.length === 0
      ? `No variant meets every objective${everywhere}.`
      : `${names} meet every objective${everywhere}.`;
  const held = first.cases.length - first.broken.length;
  const record = holders.length === 0 && first.hasObjectives && held > 0;
  const lead = record ? `comes closest, holding in ${held} of ${first.cases.length} cases` : "ranks first";
  return [head, `"${first.variant}" ${lead}: ${figures}.`, doubt];
}

function figuresOf({ successRates, degradedRates, slowestP99sMs, result }: Judged): string {
  const [rate, p99Ms] = [estimate(successRates).mean, estimate(slowestP99sMs).mean];
  if (rate === null) return "no request was sent";
  if (p99Ms === null) return "no request succeeds";
  const latency = p99Ms > 0 ? `, with a p99 of ${formatMs(p99Ms)}` : "";
  const degraded = estimate(degradedRates).mean;
  const aside = degraded ? ` (${formatShare(degraded)} are degraded)` : "";
  return `${formatShare(rate)} of requests succeed${aside}${latency}${queueFiguresOf(result)}`;
}

/** Publishing succeeds at once, so the requests' figures alone would hide a queue that loses or delays its messages. */
function queueFiguresOf({ metrics }: Result): string {
  const queues = Object.keys(metrics).flatMap((name) => /^(.+)\.published$/.exec(name)?.[1] ?? []);
  const figures = queues.flatMap((queue) => {
    const [rate, p99Ms] = [metrics[`${queue}.success_rate`].mean, metrics[`${queue}.p99_ms`].mean];
    return rate === null ? [] : [{ queue, rate, p99Ms }];
  });
  const [worst] = figures.sort((a, b) => a.rate - b.rate || (b.p99Ms ?? 0) - (a.p99Ms ?? 0));
  if (!worst) return "";
  const latency = worst.p99Ms === null ? "" : `, with a p99 of ${formatMs(worst.p99Ms)}`;
  return `; ${formatShare(worst.rate)} of the messages in "${worst.queue}" are processed${latency}`;
}

/** Whether `best` is ahead of `other` by more than noise, on the figure that put it ahead. */
function isAhead(best: Judged, other: Judged): boolean {
  const figures = ["successRates", "degradedRates"] as const;
  const figure = figures.find((name) => estimate(best[name]).mean !== estimate(other[name]).mean) ?? "slowestP99sMs";
  return excludesZero(pairedDifference(best[figure], other[figure]));
}

/** Names the variants that hold as widely as the first, and that it may lead only by luck. */
function doubtOf(first: Standing, rest: Standing[]): string {
  const runs = first.worst.successRates.length;
  const level = rest.filter(
    (other) =>
      other.hasObjectives === first.hasObjectives &&
      other.broken.length === first.broken.length &&
      !isAhead(first.worst, other.worst),
  );
  if (level.length === 0) return "";
  const bySuccess = level.some(({ worst }) => demerits(worst)[0] !== demerits(first.worst)[0]);
  const names = listOf(level.map(({ variant }) => variant));
  return `In ${runs} runs it cannot be told apart from ${names}${bySuccess ? " by success rate" : ""}.`;
}

/** A runner-up that fails in a few runs, at the same success rate, may only have been unlucky. */
function nearMissOf(first: Standing, second: Standing): string {
  const runs = first.worst.successRates.length;
  const heldLeast = Math.min(...second.broken.flatMap(({ result }) => result.slo.map(({ runs_held }) => runs_held)));
  if (!second.hasObjectives || heldLeast <= runs / 2 || isAhead(first.worst, second.worst)) return "";
  return `"${second.variant}" misses in only ${runs - heldLeast} of ${runs} runs, and cannot be told apart from it.`;
}

function collapseOf({ cases, worst }: Standing, isAlone: boolean): string {
  const collapsed = [worst, ...cases].find(({ result }) => result.collapsed_runs.length > 0);
  if (!collapsed) return "";
  const where = cases.length > 1 ? ` of "${collapsed.result.case}"` : "";
  const { variant, collapsed_runs } = collapsed.result;
  const subject = isAlone ? "The system" : `"${variant}"`;
  return `${subject} collapses in ${collapsed_runs.length} of ${collapsed.successRates.length} runs${where}, which averages hide.`;
}

function sentenceCase(text: string): string {
  return text[0].toUpperCase() + text.slice(1);
}
