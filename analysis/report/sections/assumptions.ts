import { isMap } from "../../../sim/scenario/paths.js";
import { formatTime } from "../../../sim/scenario/units.js";
import { caseChanges, variantChanges } from "../answer.js";
import { briefly } from "../changes.js";
import { plural } from "../format.js";
import { type Content, commandBlock, html, type Section, table } from "../page.js";
import type { Entry, View } from "../view.js";

const LINES_MAX = 60;

/** The scenario in the user's own words and units, and how to get the same figures again. */
export function assumptionsSection(view: View): Section {
  const { summary, cases, variants } = view;
  const base = view.entries.find(({ result }) => result.variant === summary.baseline) as Entry;
  const { document, scenario } = base.cell;

  const counted = scenario.warmup > 0 ? `, of which the first ${formatTime(scenario.warmup)} is not counted` : "";
  const rows: Content[][] = [
    [
      "Runs",
      `${plural(summary.runs, "run")} of ${formatTime(scenario.duration)}${counted}, from seed ${summary.seed}, with Brownout ${summary.version}`,
    ],
    ...["load", "zones", "network", "clients", "services", "queues", "events", "alerts"].flatMap((key) => {
      const lines = linesOf(key, document[key]);
      return lines.length > 0 ? [[key[0].toUpperCase() + key.slice(1), codeLines(lines)]] : [];
    }),
    ...variants
      .filter((name) => name !== summary.baseline)
      .map((name) => [`Variant ${name}`, codeLines(variantChanges(view, name))]),
    ...cases
      .filter((name) => name !== base.result.case)
      .map((name) => [`Case ${name}`, codeLines(caseChanges(view, name))]),
  ];
  return {
    id: "assumptions",
    title: "Assumptions",
    lead: "Every figure comes from a simulation of the system below, and is only as good as these inputs. A timeout, retry, limit or check that is not written here is off.",
    body: html`${table(["Part", "As written"], rows)}<h3>To repeat it</h3><p class="lead">Run this in the folder that holds the report. It gives the same figures.</p>${commandBlock(view.command)}`,
  };
}

function linesOf(key: string, written: unknown): string[] {
  if (written === undefined) return [];
  if (key === "events" && Array.isArray(written)) return written.map(briefly);
  if (!isMap(written)) return [briefly(written)];
  return Object.entries(written).map(([name, value]) => `${name}: ${briefly(value)}`);
}

function codeLines(lines: string[]): Content {
  if (lines.length === 0) return "no change";
  const more =
    lines.length > LINES_MAX && html`<small>and ${lines.length - LINES_MAX} more in the scenario file</small>`;
  return [lines.slice(0, LINES_MAX).map((line) => html`<div><code>${line}</code></div>`), more];
}
