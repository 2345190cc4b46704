import { statSync } from "node:fs";
import { dirname, parse, resolve } from "node:path";
import { UserError } from "../sim/kernel/errors.js";
import { type Document, isMap } from "../sim/scenario/paths.js";
import { type Path, quote, suggest } from "../sim/scenario/problems.js";
import { shippedFile, shippedNames } from "./scenario-names.js";
import { readLocated } from "./scenario-text.js";
import { inlineTraffic, type TrafficFiles } from "./scenario-traffic.js";
import { type Diagnostic, InputError, type Position } from "./source.js";
import { readUpTo, whyUnreadable } from "./text-file.js";

export const SCENARIO_BYTES_MAX = 4 * 1024 * 1024;

/** A scenario that has been read, but not yet checked. */
export interface LoadedScenario {
  /** As messages name it. */
  file: string;
  /** With a `name`, and with stages in place of traffic files. */
  document: Document;
  /** Where the value at `path` is, or with `atKey` its key. For what is missing, the nearest parent's key. */
  positionOf(path: Path, atKey?: boolean): Position;
  /** What there is to know about its traffic files. */
  warnings: Diagnostic[];
  /** The document with its traffic files still named, so that an override can name another file or column. */
  written: Document;
  traffic: TrafficFiles;
}

export interface TextOptions {
  /** What messages call it. Without its extension, also the default `name`. */
  file?: string;
  /** Where its traffic files are; by default the folder of `file`. */
  folder?: string;
}

/** Reads a YAML or JSON file, a shipped scenario by its name, or standard input for `-`. Throws `UserError`. */
export async function loadScenario(fileOrShippedName: string): Promise<LoadedScenario> {
  const isShipped = shippedNames().includes(fileOrShippedName) && !isFile(fileOrShippedName);
  const file = isShipped ? shippedFile(fileOrShippedName) : fileOrShippedName;
  return scenarioFromText(await readText(file), { file: file === "-" ? "stdin" : file });
}

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}

async function readText(file: string): Promise<string> {
  try {
    return await readUpTo(file, SCENARIO_BYTES_MAX);
  } catch (error) {
    const isAbsent = (error as NodeJS.ErrnoException).code === "ENOENT";
    throw new UserError(`${file}: ${isAbsent ? whyAbsent(file) : whyUnreadable(error)}`);
  }
}

function whyAbsent(file: string): string {
  const nearest = suggest(file, shippedNames());
  const hint = nearest.startsWith(" Did") ? nearest : " `brownout list` shows the shipped ones.";
  return `There is no such file, and no shipped scenario of that name.${hint}`;
}

/** Reads a scenario from YAML or JSON text. Throws `InputError`. */
export async function scenarioFromText(text: string, options: TextOptions = {}): Promise<LoadedScenario> {
  const { file = "scenario", folder = dirname(file) } = options;
  function refuse(message: string): never {
    throw new InputError([{ file, line: 1, column: 1, message }]);
  }
  if (Buffer.byteLength(text) > SCENARIO_BYTES_MAX) {
    refuse(`A scenario may be at most ${SCENARIO_BYTES_MAX / 2 ** 20} MiB. Traffic can stay in a file of its own.`);
  }
  if (text.includes("\0")) refuse("This is not UTF-8 text; it may be UTF-16 or binary. Save it as UTF-8.");
  if (!/^["“]?duration\b/m.test(text) && CONFIGURATION.test(text)) {
    refuse("This is a system's configuration, not a scenario. `brownout import` makes a scenario from it.");
  }
  const { value, positionOf } = readLocated(text, file);
  if (value === null) refuse("The scenario is empty. `brownout init` writes one to start from.");
  if (!isMap(value)) refuse(`A scenario has keys such as \`duration\` and \`clients\`, but this is ${quote(value)}.`);
  return assemble(value, file, folder, positionOf);
}

/** A Kubernetes manifest or an NGINX file. */
const CONFIGURATION = /^(?:apiVersion:|(?:http|server|upstream \S+) *\{)/m;

/** Takes a copy of a scenario that a program has built. Messages name a path in place of a line. */
export async function scenarioFromObject(document: Document, options: TextOptions = {}): Promise<LoadedScenario> {
  const { file = "scenario", folder = dirname(file) } = options;
  let text: string;
  try {
    // JSON would turn NaN into null, which removes a key where it should be refused.
    text = JSON.stringify(document, (_, value) =>
      typeof value === "number" && !Number.isFinite(value) ? `${value}` : value,
    );
  } catch (error) {
    throw new UserError(`${file}: A scenario must be plain data. ${(error as Error).message}`);
  }
  const { written } = await scenarioFromText(text ?? "", { file, folder });
  return assemble(written, file, folder, (path) => ({
    file: [file, path.join(".")].filter(Boolean).join(": "),
    line: 0,
    column: 0,
  }));
}

function assemble(
  value: Document,
  file: string,
  folder: string,
  positionOf: LoadedScenario["positionOf"],
): Promise<LoadedScenario> {
  const fileName = parse(file)
    .name.normalize("NFC")
    .replace(/\p{Cc}/gu, " ")
    .trim()
    .slice(0, 200);
  const written = { name: fileName || "scenario", ...value };
  return inlineTraffic({ file, written, positionOf, traffic: { folder: resolve(folder), read: new Map() } });
}
