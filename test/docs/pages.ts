import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { ROOT } from "../support/command.js";

export const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith(".md") && existsSync(join(ROOT, page)),
);

export function tokensOf(page) {
  return new MarkdownIt({ html: true }).parse(readFileSync(join(ROOT, page), "utf8"), {});
}

/** A page's fenced blocks, in order. */
export function blocksOf(page) {
  return tokensOf(page)
    .filter(({ type }) => type === "fence")
    .map(({ info, content, map }) => ({ language: info, content, place: `${page}:${map[0] + 1}` }));
}

/** The arguments of each `brownout` command in a shell script. */
export function commandsIn(script) {
  const lines = script.replaceAll("\\\n", " ").split("\n");
  return lines.flatMap((line) => {
    const commands = [[]];
    for (const word of line.match(/(?:[^\s'"]|'[^']*'|"[^"]*")+/g) ?? []) {
      if (word.startsWith("#")) break;
      if (/^(&&|&|;|\|+|>+)$/.test(word)) commands.push([]);
      else commands.at(-1).push(word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"));
    }
    return commands.flatMap((words) => {
      const own = words[0] === "npx" ? words.slice(1) : words;
      return own[0] === "brownout" ? [own.slice(1)] : [];
    });
  });
}
