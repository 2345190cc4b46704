import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, parse, relative, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { builtFile } from "../analysis/installation.js";
import { shellLine } from "../analysis/report/shell.js";
import { table } from "../analysis/report/terminal/table.js";
import { shippedFile, shippedNames } from "../input/scenario-names.js";
import { readLocated } from "../input/scenario-text.js";
import { UserError } from "../sim/kernel/errors.js";
import { valueAt } from "../sim/scenario/paths.js";
import { quote, suggest } from "../sim/scenario/problems.js";
import { print, printJson } from "./print.js";

export const SCHEMA_FILE = builtFile("scenario.schema.json");

export function listShipped(asJson: boolean = false): void {
  const scenarios = shippedNames().map((name) => {
    const { value } = readLocated(readFileSync(shippedFile(name), "utf8"), name);
    return { name, description: String(valueAt(value, ["description"]) ?? "") };
  });
  if (asJson) printJson(scenarios);
  else {
    const rows = scenarios.map(({ name, description }) => [{ text: name, tone: "bold" as const }, description]);
    print(table([{ title: "" }, { title: "" }], rows));
    print("\nRun one with `brownout compare NAME`, or copy it to edit with `brownout init NAME`.");
  }
}

/** Relative where Brownout is installed in the same project, so that it also works in a colleague's checkout. */
function schemaAddressFrom(file: string): string {
  const isInProject = SCHEMA_FILE.startsWith(resolve("node_modules") + sep);
  return isInProject
    ? `./${relative(dirname(resolve(file)), SCHEMA_FILE).replaceAll(sep, "/")}`
    : pathToFileURL(SCHEMA_FILE).href;
}

export function copyShipped(name: string, file: string = `${name}.yaml`): void {
  if (!shippedNames().includes(name)) {
    const hint = `To start from the starter under that name: ${shellLine(["brownout", "init", "--out", `${parse(name).name}.yaml`])}`;
    throw new UserError(`No shipped scenario is called ${quote(name)}.${suggest(name, shippedNames())}\n${hint}`);
  }
  const shipped = readFileSync(shippedFile(name), "utf8");
  // Without a `name` a scenario goes by its file's, and gets an output folder of its own.
  const text = parse(file).name === name ? shipped : shipped.replace(/^name:.*\n/m, "");
  try {
    writeFileSync(file, `# yaml-language-server: $schema=${schemaAddressFrom(file)}\n${text}`, { flag: "wx" });
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    if (code === "EEXIST") throw new UserError(`${file} exists already. Name another file with --out.`);
    if (syscall === "write") rmSync(file, { force: true });
    throw new UserError(`Cannot write ${file} (${message}).`);
  }
  print(`Wrote ${file}. Edit it, and then: ${shellLine(["brownout", "compare", file])}`);
}
