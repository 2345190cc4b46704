import type { Exploration } from "../../family.js";
import { chartFiles, fileStem } from "../charts/index.js";
import type { OutputFiles } from "../files.js";
import { escapeMarkdown, markdownCode, markdownDocument, markdownPlaceholders, markdownTable } from "../markdown.js";
import { badge, type Content, commandBlock, figure, html, page, table } from "../page.js";
import { holdsIn, type Sheet, scopeOf } from "./common.js";

export interface NamedChart {
  name: string;
  svg: string;
}

export interface ExplorationPage {
  kind: "Sweep" | "Limit";
  summary: Exploration;
  holds: boolean | undefined;
  charts: NamedChart[];
  /** The Markdown, which is for a pull request, has only the first table. */
  tables: { title: string; lead: string; sheet(rowsMax: number): Sheet & { more?: string } }[];
  /** How the answer was reached. */
  method: string;
  command: string;
}

const PAGE_ROWS_MAX = 400;
const MARKDOWN_ROWS_MAX = 30;

function cellHtml(text: string): Content {
  const holds = holdsIn(text);
  return holds === null ? text : badge(holds, text.slice(1).trim());
}

function pageOf({ kind, summary, holds, charts, tables, method, command }: ExplorationPage): string {
  return page({
    title: summary.scenario,
    kicker: `${kind} · ${scopeOf(summary)}`,
    verdict: summary.verdict,
    holds,
    placeholders: summary.placeholders,
    warnings: summary.notes,
    sections: [
      { id: "charts", title: "Charts", body: charts.map(({ svg }) => figure(svg)) },
      ...tables.map(({ title, lead, sheet }) => {
        const { columns, rows, more } = sheet(PAGE_ROWS_MAX);
        const cells = rows.map((row) => row.map(cellHtml));
        return {
          id: fileStem(title),
          title,
          lead,
          body: [table(columns, cells), more && html`<p class="lead">${more}</p>`],
        };
      }),
      {
        id: "method",
        title: "How to repeat it",
        lead: `${method} Made with Brownout ${summary.version}.`,
        body: commandBlock(command),
      },
    ],
  });
}

function markdownOf({ kind, summary, tables, method, command }: ExplorationPage): string {
  const { columns, rows, more } = tables[0].sheet(MARKDOWN_ROWS_MAX);
  return markdownDocument([
    `## ${kind}: ${escapeMarkdown(summary.scenario)}`,
    `**${escapeMarkdown(summary.verdict)}**`,
    markdownPlaceholders(summary.placeholders),
    ...summary.notes.map((note) => `> ${escapeMarkdown(note)}`),
    markdownTable(columns, rows),
    escapeMarkdown(more ?? ""),
    escapeMarkdown(`${scopeOf(summary)}. ${method} Made with Brownout ${summary.version}.`),
    markdownCode(command),
  ]);
}

/** report.html, report.md and the charts. */
export async function pageFiles(content: ExplorationPage): Promise<OutputFiles> {
  return (await chartFiles(content.charts)).set("report.html", pageOf(content)).set("report.md", markdownOf(content));
}
