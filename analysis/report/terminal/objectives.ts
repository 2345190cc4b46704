import type { Scenario } from "../../../sim/scenario/scenario.js";
import type { Comparison, ObjectiveResult, Result } from "../../summary.js";
import { proofOf } from "../../verdict.js";
import { formatWorst } from "../format.js";
import type { Figure } from "./figures.js";
import { gridTable, heading } from "./subjects.js";
import { type TableCell, table } from "./table.js";
import { paragraph } from "./text.js";

/** As many rules as fit side by side. */
const RULES_IN_A_TABLE = 3;

function standing({ holds, runs_held }: ObjectiveResult, runs: number): { text: string; tone: "good" | "bad" } {
  return {
    text: `${holds ? "✓" : "✗"} ${String(runs_held).padStart(String(runs).length)}/${runs}`,
    tone: holds ? "good" : "bad",
  };
}

export function objectivesText({ summary, cells }: Comparison): string[] {
  const { results, runs } = summary;
  const all = results.flatMap(({ slo }) => slo);
  if (all.length === 0) return [];
  const tables = results.length === 1 ? [listed(results[0], cells[0].scenario, runs)] : sideBySide({ summary, cells });
  const clean = all.find(({ holds }) => holds);
  const proof = clean
    ? `\n${paragraph(`One holds only if it holds in every run; ${proofOf(clean.runs_held)}.`, { lead: "  ", tone: "dim" })}`
    : "";
  const remark = results.length === 1 ? "" : "runs in which each held, and the worst run's value";
  return [`${heading("Objectives", remark)}\n${tables.join("\n\n")}${proof}`];
}

function listed(result: Result, scenario: Scenario, runs: number): string {
  return table(
    [{ title: "objective" }, { title: "" }, { title: "runs held" }, { title: "worst run", align: "right" }],
    result.slo.map((objective, index) => {
      const held = standing(objective, runs);
      return [
        objective.rule,
        { text: objective.holds ? "holds" : "BROKEN", tone: held.tone },
        held,
        formatWorst(objective, scenario.slo[index]),
      ];
    }),
  );
}

function sideBySide({ summary: { results, runs }, cells }: Comparison): string[] {
  const scenarios = new Map(results.map((result, index) => [result, cells[index].scenario]));
  const figures = [...new Set(results.flatMap(({ slo }) => slo.map(({ rule }) => rule)))].map(
    (title): Figure => ({
      title,
      of({ result }): TableCell {
        const index = result.slo.findIndex(({ rule }) => rule === title);
        const rule = scenarios.get(result)?.slo[index];
        if (!rule) return "";
        const { text, tone } = standing(result.slo[index], runs);
        return { text: `${text}  ${formatWorst(result.slo[index], rule)}`, tone };
      },
    }),
  );
  const subjects = results.map((result) => ({ name: "", result }));
  const count = Math.ceil(figures.length / RULES_IN_A_TABLE);
  const each = Math.ceil(figures.length / count);
  return Array.from({ length: count }, (_, at) => gridTable(figures.slice(at * each, (at + 1) * each), subjects));
}
