// `npm run validate [-- CASE...]`: plays each case against a real nginx and the model, and prints them side by side.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { formatValue } from "../analysis/report/format.js";
import { type Column, type TableRow, table } from "../analysis/report/terminal/table.js";
import { EXIT } from "../cli/exit.js";
import { note, print } from "../cli/print.js";
import { UserError } from "../sim/kernel/errors.js";
import { CASES, type Case } from "./cases.js";
import { type Line, verdictOn } from "./figures.js";
import { RUNS } from "./in-model.js";
import { findNginx, type Nginx } from "./nginx.js";
import { playTogether } from "./play.js";

/** The load is light, so this many share a process without delaying each other. */
const AT_ONCE = 2;
const PLAYS_MAX = 3;

const COLUMNS: Column[] = [
  { title: "" },
  { title: "nginx", align: "right" },
  { title: `model, ${RUNS} runs`, align: "right" },
  { title: "" },
];

function casesNamed(names: string[]): Case[] {
  const unknown = names.find((name) => !CASES.some((known) => known.name === name));
  if (unknown)
    throw new UserError(`There is no case "${unknown}". Choose from: ${CASES.map(({ name }) => name).join(", ")}.`);
  return CASES.filter(({ name }) => names.length === 0 || names.includes(name));
}

function rowOf({ figure, unit, real, model, agrees }: Line): TableRow {
  const range = [...new Set([model.low, model.high].map((value) => formatValue(value, unit)))].join(" to ");
  return [figure, formatValue(real, unit), range, agrees ? "agrees" : { text: "DIFFERS", tone: "bad" }];
}

/** Each case's plays: one, or more while it is unclear whether a difference is noise. */
async function playAll(cases: Case[], nginx: Nginx, signal: AbortSignal): Promise<Map<Case, Line[][]>> {
  const root = await mkdtemp(join(tmpdir(), "brownout-validate-"));
  const plays = new Map<Case, Line[][]>();
  const waiting = [...cases];
  try {
    while (waiting.length > 0) {
      const batch = waiting.splice(0, AT_ONCE);
      note(`${batch.map(({ name }) => name).join(", ")} (${waiting.length} more to play)`);
      for (const [index, lines] of (await playTogether(batch, nginx, root, signal)).entries()) {
        const own = [...(plays.get(batch[index]) ?? []), lines];
        plays.set(batch[index], own);
        if (verdictOn(own) === "unsettled" && own.length < PLAYS_MAX) waiting.push(batch[index]);
      }
    }
  } finally {
    await rm(root, { recursive: true, force: true });
  }
  return plays;
}

async function validate(names: string[], signal: AbortSignal): Promise<boolean> {
  const cases = casesNamed(names);
  const nginx = findNginx();
  const played = [...(await playAll(cases, nginx, signal))];
  const [agreeing, differing, unsettled] = ["agrees", "differs", "unsettled"].map((wanted) =>
    played.flatMap(([{ name }, plays]) => (verdictOn(plays) === wanted ? name : [])),
  );
  const rows = played.flatMap(([{ name, about }, plays]) =>
    plays.flatMap((lines, nth) => ["", nth === 0 ? `${name}: ${about}` : `${name}, played again`, ...lines.map(rowOf)]),
  );
  print(table(COLUMNS, rows));
  print(`\nThe model agrees with ${nginx.version} in ${agreeing.length} of ${cases.length} cases.`);
  if (differing.length > 0) print(`It differs, in the same way twice, in: ${differing.join(", ")}.`);
  if (unsettled.length > 0) {
    print(`nginx did not repeat itself, as on a busy machine. Try: npm run validate -- ${unsettled.join(" ")}`);
  }
  return agreeing.length === cases.length;
}

const interrupt = new AbortController();
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => interrupt.abort());
try {
  process.exitCode = (await validate(process.argv.slice(2), interrupt.signal)) ? EXIT.ok.code : EXIT.objective.code;
} catch (error) {
  if (!interrupt.signal.aborted && !(error instanceof UserError)) throw error;
  note(interrupt.signal.aborted ? "Interrupted." : (error as UserError).message);
  process.exitCode = interrupt.signal.aborted ? EXIT.interrupt.code : EXIT.input.code;
}
