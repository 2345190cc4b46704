import { placeholdersText } from "../../report/terminal/notes.js";
import { heading } from "../../report/terminal/subjects.js";
import { type Column, table } from "../../report/terminal/table.js";
import { paragraph } from "../../report/terminal/text.js";
import type { Plan } from "../summary.js";
import { type PlanSection, sectionsOf } from "./sections.js";
import { subtitleOf } from "./subtitle.js";

export function planAnswer({ verdict, placeholders, unreachable }: Plan): string {
  return [
    paragraph(verdict, { tone: unreachable.length > 0 ? "bad" : "bold" }),
    ...placeholdersText(placeholders),
  ].join("\n");
}

function sectionText({ title, lead, table: figures, notes }: PlanSection): string {
  const columns = figures?.columns.map(
    ({ label, numeric }): Column => ({ title: label, align: numeric ? "right" : "left" }),
  );
  return [
    heading(title, lead),
    ...(figures && columns ? [table(columns, figures.rows)] : []),
    ...notes.map((note) => paragraph(note, { lead: "  - " })),
  ].join("\n");
}

export function planText(plan: Plan): string {
  return [heading(plan.scenario, subtitleOf(plan)), planAnswer(plan), ...sectionsOf(plan).map(sectionText)].join(
    "\n\n",
  );
}
