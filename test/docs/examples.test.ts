import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { examplesOf } from "../../cli/flags.js";
import { overridesOf } from "../../cli/overrides.js";
import { createProgram } from "../../cli/program.js";
import { shippedNames } from "../../input/scenario-names.js";
import { check } from "../../library/check.js";
import { brownout, folderWith, ROOT } from "../support/command.js";
import { blocksOf, commandsIn, PAGES } from "./pages.js";

const blocksIn = (language) => PAGES.flatMap(blocksOf).filter((block) => block.language === language);

/** What the command line means to the real parser, which throws if it is wrong. Nothing is run. */
async function meaningOf(words) {
  const program = createProgram();
  for (const command of [program, ...program.commands]) command.configureOutput({ writeOut() {}, writeErr() {} });
  let meaning = {};
  for (const command of program.commands) {
    command.action(() => {
      meaning = { source: command.args[0], flags: command.opts() };
    });
  }
  await program.parseAsync(words, { from: "user" }).catch((error) => {
    if (error.exitCode !== 0) throw error;
  });
  return meaning;
}

test("every command has examples, in help that fits 100 columns", () => {
  const program = createProgram();
  for (const command of [program, ...program.commands]) {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help, command.name()).toMatch(/^Examples:\n {2}# .*\n {2}.*brownout /m);
    expect(help.split("\n").filter((line) => line.length > 100)).toEqual([]);
  }
});

test("every command line in the docs and the help has real flags, and real names of a shipped scenario", async () => {
  const scripts = [
    ...blocksIn("sh").map(({ content }) => content),
    ...examplesOf(createProgram()).map(([line]) => line),
  ];
  const lines = scripts.flatMap(commandsIn);
  expect(lines.length).toBeGreaterThan(20);
  for (const words of lines) {
    const checked = meaningOf(words).then(({ source, flags }) => {
      if (!shippedNames().includes(source)) return;
      return check(source, { ...overridesOf(flags), variant: flags.variant, case: flags.case });
    });
    expect(await checked.then(() => "", String), words.join(" ")).toBe("");
  }
});

test.each(blocksIn("yaml"))("$place is YAML, and valid if it is a whole scenario", async ({ content }) => {
  const document = parse(content);
  expect(document).toBeTypeOf("object");
  if ("duration" in document && "clients" in document) await check(document);
});

test.each(blocksIn("js").filter(({ content }) => content.includes('from "brownout-sim"')))(
  "$place runs",
  ({ content }) => {
    const home = folderWith({ "example.mjs": content });
    mkdirSync(join(home, "node_modules"));
    symlinkSync(ROOT, join(home, "node_modules/brownout-sim"));
    const { status, stderr } = spawnSync(process.execPath, ["example.mjs"], { cwd: home, encoding: "utf8" });
    expect([status, stderr]).toEqual([0, ""]);
  },
);

test("the custom policy runs as it is written, in TypeScript", () => {
  const [policies, scenario, script] = blocksOf("docs/custom-policies.md").map(({ content }) => content);
  const home = folderWith({ "policies.mts": policies, "pack.yaml": scenario });
  const { status, stdout, stderr } = brownout(home, [...commandsIn(script)[0], "--json", "--no-out", "--quiet"]);
  expect([status, stderr]).toEqual([0, ""]);
  const { metrics } = JSON.parse(stdout).results.find(({ variant }) => variant === "pack");
  expect(metrics["api[0].received"].mean).toBeGreaterThan(20 * metrics["api[5].received"].mean);
});

test("the tutorial works when followed, and prints what it says", () => {
  const home = folderWith();
  const squeezed = (text) => text.replace(/\s+/g, " ").trim();
  let printed = "";
  for (const { language, content } of blocksOf("docs/tutorial.md")) {
    if (language === "yaml") appendFileSync(join(home, "tickets.yaml"), content);
    if (language === "text")
      for (const part of content.split("...")) expect(squeezed(printed)).toContain(squeezed(part));
    for (const words of language === "sh" ? commandsIn(content) : []) {
      const { status, stdout, stderr } = brownout(home, words);
      expect(words[0] === "run" ? [0, 99] : [0], stderr).toContain(status);
      printed = stdout;
    }
  }
  expect(existsSync(join(home, "results/tickets/report.html"))).toBe(true);
});
