import { type Column, printable, splitAtKeys } from "./html.js";

/** Text on one line that GitHub's Markdown shows as written: no markup, link, formula or mention. */
export function escapeMarkdown(text: string): string {
  return (
    printable(text.replace(/\s+/g, " ").trim())
      .replace(/[\\`*[\]|~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:(?=\/\/)|(?<=www)\./gu, "\\$&")
      .replace(/^[#>]|^[-+](?= |-|$)|(?<=^\d+)[.)](?= |$)/, "\\$&")
      .replace(/&(?=[#\w])/g, "&amp;")
      .replace(/</g, "&lt;")
      // A backslash does not stop GitHub from notifying @name or linking #12; an invisible word joiner does.
      .replace(/@(?=\w)|(?<!&)#(?=\d)/g, "$&&#8288;")
  );
}

/** A message of ours, such as a finding, with its keys set as code. */
export function markdownMessage(message: string): string {
  return splitAtKeys(message)
    .map((part, at) => (at % 2 === 1 ? `\`${part}\`` : part.replace(/\S.*\S|\S/s, escapeMarkdown)))
    .join("")
    .replace(/\s+/g, " ");
}

/** Escapes every cell. */
export function markdownTable(columns: (string | Column)[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  const heads = columns.map((column): Column => (typeof column === "string" ? { label: column } : column));
  return [
    line(heads.map(({ label }) => escapeMarkdown(label))),
    line(heads.map(({ numeric }) => (numeric ? "---:" : "---"))),
    ...rows.map((row) => line(row.map(escapeMarkdown))),
  ].join("\n");
}

/** The fence is longer than any run of backticks inside, so the text cannot close it. */
export function markdownCode(text: string, language: string = "sh"): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${printable(text)}\n${fence}`;
}

/** Empty when nothing is guessed. */
export function markdownPlaceholders(paths: string[]): string {
  if (paths.length === 0) return "";
  return `> **This rests on guesses.** Measure these values before you act on it: ${escapeMarkdown(paths.join(", "))}.`;
}

/** Joins the blocks that are not empty into a file. */
export function markdownDocument(blocks: (string | false)[]): string {
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
