import { chartFiles, chartSvg } from "../../report/charts/index.js";
import { csvOf } from "../../report/csv.js";
import type { OutputFiles } from "../../report/files.js";
import { jsonFile } from "../../report/json.js";
import {
  escapeMarkdown,
  markdownCode,
  markdownDocument,
  markdownPlaceholders,
  markdownTable,
} from "../../report/markdown.js";
import { type Content, commandBlock, figure, html, page, table } from "../../report/page.js";
import type { Planned } from "../index.js";
import type { Plan } from "../summary.js";
import { headroomChart, loadChart } from "./charts.js";
import { HEADROOM_PARTS, sectionsOf } from "./sections.js";
import { subtitleOf } from "./subtitle.js";

/** A chart, and the section that it closes. */
interface Drawn {
  name: string;
  section: string;
  title: string;
  svg: string;
}

const CSV_KEYS = [
  "peak_per_s",
  "retry_factor",
  "planned_per_s",
  "per_zone_per_s",
  "total_per_s",
  "capacity_per_s",
  "instances_as_written",
  "instances_by_formula",
  "instances_by_simulation",
  "instances_after_failover",
  "instances",
  "cost_per_hour",
] as const;

function worksheetCsv({ services }: Plan): string {
  const rows = Object.entries(services).map(([name, service]) => [
    name,
    ...CSV_KEYS.map((key) => service[key]),
    ...HEADROOM_PARTS.map((part) => service.headroom?.[part]),
  ]);
  return csvOf([["service", ...CSV_KEYS, ...HEADROOM_PARTS.map((part) => `headroom_${part}`)], ...rows]);
}

/** Sentences mark keys and objectives with backticks. */
function withCode<T>(sentence: string, plain: (text: string) => T, code: (text: string) => T): T[] {
  return sentence.split(/`([^`\n]+)`/).map((part, at) => (at % 2 === 0 ? plain(part) : code(part)));
}

function pageOf({ summary, cell }: Planned, charts: Drawn[], command: string): string {
  const noteHtml = (note: string): Content => withCode<Content>(note, String, (text) => html`<code>${text}</code>`);
  const sections = sectionsOf(summary).map(({ id, title, lead, table: figures, notes }) => ({
    id,
    title,
    lead,
    body: [
      figures && table(figures.columns, figures.rows),
      notes.map((note) => html`<p>${noteHtml(note)}</p>`),
      charts.filter(({ section }) => section === id).map(({ svg }) => figure(svg)),
    ],
  }));
  const isJudged = Object.values(summary.services).some((service) => service.instances_by_simulation !== null);
  return page({
    title: summary.scenario,
    kicker: subtitleOf(summary),
    description: cell.scenario.description,
    verdict: summary.verdict,
    holds: summary.unreachable.length > 0 ? false : isJudged || undefined,
    placeholders: summary.placeholders,
    sections: [
      ...sections,
      { id: "repeat", title: "Repeat this", lead: `With Brownout ${summary.version}.`, body: commandBlock(command) },
    ],
  });
}

function markdownOf({ summary }: Planned, charts: Drawn[], command: string): string {
  // Escaping trims, so the spaces beside a code span are put back.
  const spaced = (text: string): string => text.replace(/\S(.*\S)?/s, escapeMarkdown);
  const noteText = (note: string): string => withCode(note, spaced, (text) => `\`${text}\``).join("");
  return markdownDocument([
    `# ${escapeMarkdown(summary.scenario)}`,
    escapeMarkdown(subtitleOf(summary)),
    `**${escapeMarkdown(summary.verdict)}**`,
    markdownPlaceholders(summary.placeholders),
    ...sectionsOf(summary).flatMap(({ id, title, lead = "", table: figures, notes }) => [
      `## ${escapeMarkdown(title)}`,
      escapeMarkdown(lead),
      figures ? markdownTable(figures.columns, figures.rows) : "",
      ...notes.map(noteText),
      ...charts.filter(({ section }) => section === id).map((chart) => `![${chart.title}](charts/${chart.name}.png)`),
    ]),
    "## Repeat this",
    markdownCode(command),
  ]);
}

/** The page for a capacity review, the same in Markdown, its charts and its figures. */
export async function planReport(planned: Planned, command: string): Promise<OutputFiles> {
  const charts = [
    { name: "load", section: "instances", chart: loadChart(planned) },
    { name: "headroom", section: "headroom", chart: headroomChart(planned) },
  ].flatMap(({ chart, ...place }) => (chart ? [{ ...place, title: chart.title, svg: chartSvg(chart) }] : []));
  return (await chartFiles(charts))
    .set("report.html", pageOf(planned, charts, command))
    .set("report.md", markdownOf(planned, charts, command))
    .set("summary.json", jsonFile(planned.summary))
    .set("worksheet.csv", worksheetCsv(planned.summary));
}
