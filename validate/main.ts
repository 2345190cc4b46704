// `npm run validate [-- CASE...]`: plays each case against a real nginx and the model, and prints them side by side.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { formatValue } from "../analysis/report/format.js";
import { type Column, type TableRow, table } from "../analysis/report/terminal/table.js";
import { UserError } from "../sim/kernel/errors.js";
import { CASES, type Case } from "./cases.js";
import { controlsFor, overheadMsOf } from "./controls.js";
import { secondsOf } from "./experiment.js";
import { type Line, linesOf } from "./figures.js";
import { playInModel, RUNS, scenarioOf } from "./in-model.js";
import { CONFIG_FILE, findNginx, type Nginx } from "./nginx.js";
import { playOnNginx } from "./on-nginx.js";

/** The load is light, so this many share a process without delaying each other. */
const AT_ONCE = 2;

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

/** The model runs only once nginx is done with them all: it would hold up the backends' timers. */
async function playTogether(cases: Case[], nginx: Nginx, root: string, signal: AbortSignal): Promise<Line[][]> {
  const all = [...cases, ...controlsFor(Math.max(...cases.map(secondsOf)))];
  const folders = await Promise.all(all.map(({ name }) => mkdtemp(join(root, name))));
  const plays = all.map((played, index) => playOnNginx(played, nginx, folders[index], signal));
  await Promise.allSettled(plays);
  const real = await Promise.all(plays);
  return Promise.all(
    cases.map(async (played, index) => {
      const scenario = await scenarioOf(played, join(folders[index], CONFIG_FILE));
      const overheadMs = overheadMsOf(real[index], real.slice(cases.length));
      return linesOf(played, real[index], overheadMs, playInModel(played, scenario));
    }),
  );
}

function rowsOf({ name, about }: Case, lines: Line[]): TableRow[] {
  const rows = lines.map(({ figure, unit, real, model, agrees }): TableRow => {
    const range = [...new Set([model.low, model.high].map((value) => formatValue(value, unit)))].join(" to ");
    return [figure, formatValue(real, unit), range, agrees ? "agrees" : { text: "DIFFERS", tone: "bad" }];
  });
  return ["", `${name}: ${about}`, ...rows];
}

async function validate(names: string[], signal: AbortSignal): Promise<boolean> {
  const cases = casesNamed(names);
  const nginx = findNginx();
  const root = await mkdtemp(join(tmpdir(), "brownout-validate-"));
  const results: Line[][] = [];
  try {
    for (let first = 0; first < cases.length; first += AT_ONCE) {
      const batch = cases.slice(first, first + AT_ONCE);
      console.error(`[${first + batch.length}/${cases.length}] ${batch.map(({ name }) => name).join(", ")}`);
      results.push(...(await playTogether(batch, nginx, root, signal)));
    }
  } finally {
    await rm(root, { recursive: true, force: true });
  }
  const differing = cases.filter((_, index) => results[index].some(({ agrees }) => !agrees)).map(({ name }) => name);
  const rows = cases.flatMap((played, index) => rowsOf(played, results[index]));
  console.log(table(COLUMNS, rows));
  console.log(
    `\nThe model agrees with ${nginx.version} in ${cases.length - differing.length} of ${cases.length} cases.`,
  );
  if (differing.length === 0) return true;
  console.log(`A busy machine delays the real side. To play these again: npm run validate -- ${differing.join(" ")}`);
  return false;
}

const interrupt = new AbortController();
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => interrupt.abort());
try {
  process.exitCode = (await validate(process.argv.slice(2), interrupt.signal)) ? 0 : 99;
} catch (error) {
  if (!interrupt.signal.aborted && !(error instanceof UserError)) throw error;
  console.error(interrupt.signal.aborted ? "Interrupted." : (error as UserError).message);
  process.exitCode = interrupt.signal.aborted ? 105 : 104;
}
