import { createHash } from "node:crypto";
import { type Content, Html, html } from "./html.js";
import { PAGE_STYLES } from "./styles.js";

export { badge, type Column, type Content, commandBlock, Html, html, messageHtml, table, withNote } from "./html.js";

export interface Section {
  /** Its anchor. */
  id: string;
  title: string;
  /** How to read it, in a sentence. */
  lead?: Content;
  body: Content;
}

export interface Page {
  title: string;
  /** Above the title: what kind of page this is, and of how many runs. */
  kicker: string;
  description?: string;
  /** The answer, which the page leads with. */
  verdict: string;
  /** Colours the verdict; leave it out when there is nothing to pass or fail. */
  holds?: boolean;
  /** Paths whose values are guesses. */
  placeholders: string[];
  /** Further cautions that belong beside the verdict. */
  warnings?: Content[];
  sections: (Section | false)[];
  /** Our own code, never users' text. */
  styles?: string;
  script?: string;
}

/** One whole file. Its policy lets the page run its own script and load nothing. */
export function page(content: Page): string {
  const { title, script, holds, placeholders } = content;
  const sections = content.sections.filter((section) => section !== false);
  const scripts = script ? `'sha256-${createHash("sha256").update(script).digest("base64")}'` : "'none'";
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src ${scripts}; base-uri 'none'; form-action 'none'`;
  const [headline, rest] = content.verdict.split(/(?<=\.)( .*)/s);
  const guesses =
    placeholders.length > 0 &&
    html`<strong>This rests on guesses.</strong> Measure these values before you act on it:
${placeholders.map((path, at) => html`${at > 0 && ", "}<code>${path}</code>`)}.`;
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title} · Brownout</title>
<style>${new Html(PAGE_STYLES + (content.styles ?? ""))}</style></head>
<body><header><p class="kicker">${content.kicker}</p><h1>${title}</h1>
${content.description && html`<p class="lead">${content.description}</p>`}
<p class="verdict${holds === undefined ? "" : holds ? " good" : " bad"}"><strong>${unbroken(headline)}</strong>${unbroken(rest)}</p>
${[guesses, ...(content.warnings ?? [])].map((warning) => warning && html`<div class="warning">${warning}</div>`)}

${sections.length > 3 && html`<nav aria-label="Sections">${sections.map(({ id, title }) => html`<a href="#${id}">${title}</a>`)}</nav>`}
</header><main>${sections.map(sectionHtml)}</main>
${script && html`<script>${new Html(script)}</script>`}</body></html>
`.markup;
}

/** Keeps a figure and its unit on one line. */
function unbroken(text: string = ""): Content {
  return text
    .split(/(\d[\d.,]* (?:ms|s|min|h|pt)\b)/)
    .map((part, at) => (at % 2 === 1 ? html`<span class="whole">${part}</span>` : part));
}

function sectionHtml({ id, title, lead, body }: Section): Html {
  return html`<section id="${id}"><h2>${title}</h2>${lead && html`<p class="lead">${lead}</p>`}${body}</section>\n`;
}

/** A chart from `chartSvg` inside a page, where it follows the light or dark theme. */
export function figure(svg: string): Html {
  return html`<figure class="chart scroll" tabindex="0">${new Html(svg)}</figure>`;
}
