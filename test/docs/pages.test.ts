import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { anchorOf } from "../../tools/markdown.js";
import { PAGES as GENERATED, refreshed } from "../../tools/references.js";
import { ROOT } from "../support/command.js";
import { PAGES, tokensOf } from "./pages.js";

test.each(GENERATED)("%s is what `npm run docs` writes", (page) => {
  const text = readFileSync(join(ROOT, page), "utf8");
  // The formatter pads tables, and escapes what could be read as markup.
  const plain = (markdown) => markdown.replace(/-{3,}/g, "---").replace(/[ \\]/g, "");
  expect(plain(text)).toBe(plain(refreshed(text)));
});

function anchorsOf(page) {
  const tokens = tokensOf(page);
  const all = tokens.flatMap(({ type }, at) => (type === "heading_open" ? anchorOf(tokens[at + 1].content) : []));
  return all.map((anchor, at) => {
    const earlier = all.slice(0, at).filter((other) => other === anchor).length;
    return earlier === 0 ? anchor : `${anchor}-${earlier}`;
  });
}

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const links = tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
    .filter((link) => !/^\w+:/.test(link));
  const broken = links.filter((link) => {
    const [file, anchor] = decodeURI(link).split("#");
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(target).includes(`#${anchor}`));
  });
  expect(broken).toEqual([]);
});
