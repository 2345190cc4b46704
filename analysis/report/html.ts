/** Markup that is safe to put in a page. Anything else that meets the `html` tag is escaped. */
export class Html {
  constructor(readonly markup: string) {}
}

/** `false`, `null` and `undefined` give nothing, so that a part can be conditional. */
export type Content = Html | string | number | false | null | undefined | readonly Content[];

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

/** Replaces what XML forbids even when escaped, and what would steer a terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\p{Cs}\ufffe\uffff]/gu, "\ufffd");
}

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(markupOf).join("");
  if (content === false || content === null || content === undefined) return "";
  return printable(String(content)).replace(/[&<>"']/g, (character) => ENTITIES[character]);
}

/** A template tag for HTML and SVG. Values are safe as text and inside quoted attributes. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.reduce((markup, part, index) => markup + markupOf(values[index - 1]) + part));
}

export interface Column {
  label: string;
  /** Aligned right. */
  numeric?: boolean;
  /** Goes before the label on a page, as a colour key does. */
  mark?: Html;
  /** A smaller line below the label on a page. */
  note?: string;
}

/** A table whose first column heads its rows. It scrolls by itself where the screen is too narrow. */
export function table(columns: (string | Column)[], rows: Content[][], caption?: string): Html {
  const heads = columns.map((column) => (typeof column === "string" ? { label: column } : column));
  const align = heads.map(({ numeric }: Column) => numeric && html` class="number"`);
  const cell = (content: Content, at: number): Html =>
    at === 0 ? html`<th scope="row">${content}</th>` : html`<td${align[at]}>${content}</td>`;
  return html`<div class="scroll" tabindex="0"><table>${caption && html`<caption>${caption}</caption>`}
<thead><tr>${heads.map(({ label, mark, note }: Column, at) => html`<th scope="col"${align[at]}>${mark}${withNote(label, note)}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map(cell)}</tr>\n`)}</tbody></table></div>`;
}

/** Passed or failed, told by a sign as well as by colour. */
export function badge(holds: boolean, text: Content = holds ? "holds" : "broken"): Html {
  return html`<span class="badge ${holds ? "good" : "bad"}">${holds ? "✓" : "✗"} ${text}</span>`;
}

/** A figure with a smaller line, such as its interval, below it. */
export function withNote(figure: Content, note: Content): Html {
  return html`${figure}${note && html`<small>${note}</small>`}`;
}

/** Splits a message at the keys that it names in backticks, which are then the parts at odd places. */
export function splitAtKeys(message: string): string[] {
  return message.split(/`((?:--)?\w[\w.:% ]*)`/);
}

/** A message of ours, such as a finding, with its keys set as code. */
export function messageHtml(message: string): Html {
  return html`${splitAtKeys(message).map((part, at) => (at % 2 === 1 ? html`<code>${part}</code>` : part))}`;
}

export function commandBlock(command: string): Html {
  return html`<pre><code>${command}</code></pre>`;
}
