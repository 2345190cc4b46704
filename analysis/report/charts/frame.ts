import { type PlotOptions, plot } from "@observablehq/plot";
// The same library as `linkedom`, in one file that loads in a quarter of the time.
import { DOMParser } from "linkedom/worker";
import { Html, html, printable } from "../html.js";
import { shorten, textWidth, wrap } from "./text.js";

export const CHART_WIDTH = 960;
const PADDING = 16;
/** The width that each plot of a chart is given. */
export const PLOT_WIDTH = CHART_WIDTH - 2 * PADDING;
export const FONT_SIZE = 11;

export interface LegendEntry {
  label: string;
  color: string;
  /** `box` by default. */
  shape?: "box" | "line" | "dashed" | "dot";
  opacity?: number;
}

export interface Chart {
  title: string;
  /** What is measured, in which unit, and over how many runs. */
  subtitle: string;
  legend?: LegendEntry[];
  /**
   * Drawn one below the other; several in a list stand side by side, each with its own `width`. Leave out Plot's own
   * `title`, `legend` and `tip`, which need HTML.
   */
  plots: (PlotOptions | PlotOptions[])[];
}

/** A standalone SVG file. It is dark on white, and takes a page's colours inside `figure`. */
export function chartSvg({ title, subtitle, legend = [], plots }: Chart): string {
  const parts: Html[] = [];
  let y = PADDING;
  for (const line of wrap(title, PLOT_WIDTH, 18)) {
    parts.push(html`<text x="${PADDING}" y="${y + 15}" font-size="16" font-weight="bold">${line}</text>`);
    y += 22;
  }
  for (const line of wrap(subtitle, PLOT_WIDTH, 12)) {
    parts.push(html`<text x="${PADDING}" y="${y + 13}" font-size="12" fill-opacity="0.72">${line}</text>`);
    y += 17;
  }
  let x = Infinity;
  for (const entry of legend) {
    const label = shorten(entry.label, 300, FONT_SIZE);
    const width = 36 + textWidth(label, FONT_SIZE);
    if (x + width > CHART_WIDTH) [x, y] = [PADDING, y + 19];
    parts.push(
      html`<g transform="translate(${Math.round(x)},${y - 5})">${swatch(entry)}<text x="19" y="4">${label}</text></g>`,
    );
    x += width;
  }
  y += 10;
  for (const row of plots) {
    const drawn = plotRow([row].flat(), y);
    parts.push(...drawn.parts);
    y += drawn.height;
  }
  const height = Math.ceil(y + PADDING / 2);
  const svg = html`<svg xmlns="http://www.w3.org/2000/svg" role="img" width="${CHART_WIDTH}" height="${height}" viewBox="0 0 ${CHART_WIDTH} ${height}" color="#1c2330" fill="currentColor" font-family="DejaVu Sans, Verdana, sans-serif" font-size="${FONT_SIZE}">
<title>${title}</title><desc>${subtitle}</desc><rect class="paper" width="100%" height="100%" fill="#fff"/>
${parts}</svg>\n`;
  // macOS spells Korean and accented file names in parts, which fonts draw badly or not at all.
  return printable(svg.markup).replace(/[^<>&;="]+/g, (text) => text.normalize());
}

function swatch({ color, shape = "box", opacity = 1 }: LegendEntry): Html {
  if (shape === "box") return html`<rect y="-5" width="14" height="10" fill="${color}" fill-opacity="${opacity}"/>`;
  if (shape === "dot") return html`<circle cx="8" r="4" fill="${color}"/>`;
  return html`<path d="M0,0h14" stroke="${color}" stroke-width="2"${shape === "dashed" && html` stroke-dasharray="4 2"`}/>`;
}

function plotRow(row: PlotOptions[], y: number): { parts: Html[]; height: number } {
  // An XML document, because an HTML one leaves `<` and `&` unescaped in attributes.
  const document = new DOMParser().parseFromString("<svg/>", "image/svg+xml") as unknown as Document;
  let [x, height] = [PADDING, 0];
  const parts = row.map((options) => {
    const svg = plot({ width: PLOT_WIDTH / row.length, ...options, document });
    svg.querySelector("style")?.remove();
    // Two decimals are finer than any pixel; the rest would be a third of the file.
    const inner = svg.innerHTML.replace(/ d="[^"]*"/g, (path) => path.replace(/(\.\d\d)\d+/g, "$1"));
    const group = html`<g transform="translate(${x},${y})" text-anchor="middle">${new Html(inner)}</g>\n`;
    x += Number(svg.getAttribute("width"));
    height = Math.max(height, Number(svg.getAttribute("height")));
    return group;
  });
  return { parts, height };
}
