import { closest, distance } from "fastest-levenshtein";
import { ValueError } from "../../../sim/scenario/units.js";
import { type Log, placeText } from "../log.js";
import { firstOf, flag, offset, type Reader, secondsMs, size, timeMs, wholeNumber } from "./arguments.js";
import { DIRECTIVES } from "./directives.js";
import { cachePathOf, FORMS, familyOf, limitOf, limitZoneOf, locationOf, PROTOCOLS } from "./forms.js";
import type { Directive } from "./parse.js";

export interface Rule {
  contexts: string[];
  least: number;
  most: number;
  kind?: string;
}

export const RULES = new Map<string, Rule[]>();
for (const [contexts, groups] of Object.entries(DIRECTIVES)) {
  for (const [signature, names] of Object.entries(groups)) {
    const [count, kind] = signature.split(" ");
    const [least, most = least] = count.replace("+", "-Infinity").split("-").map(Number);
    for (const written of names.split(/\s+/)) {
      for (const name of new Set(PROTOCOLS.map((protocol) => written.replace("*", protocol)))) {
        RULES.getOrInsert(name, []).push({ contexts: contexts.split(" "), least, most, kind });
      }
    }
  }
}

const READERS: Record<string, Reader<unknown>> = {
  flag,
  size,
  offset,
  number: wholeNumber(0),
  time: timeMs,
  seconds: secondsMs,
};

/** Blocks whose lines are data, not directives. */
const TABLES = ["map", "geo", "types", "match", "split_clients", "charset_map"];
const CHECKED_BLOCKS = ["events", "http", "upstream", "server", "location", "limit_except"];

/** Reports what `nginx -t` objects to in the form of each directive: its name, place, arguments and repetition. */
export function checkBlock(directives: Directive[], context: string, log: Log): void {
  const seen = new Map<string, Directive>();
  for (const directive of directives) {
    const { name, at, block } = directive;
    const rules = RULES.get(name);
    try {
      if (!rules) {
        checkUnknown(directive, log);
        continue;
      }
      const identity = identityOf(directive, checkForm(directive, rules, context));
      const first = identity === undefined ? undefined : seen.get(identity);
      if (first) throw new ValueError(`This \`${name}\` is a duplicate of the one at ${placeText(first.at)}.`);
      if (identity !== undefined) seen.set(identity, directive);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      const runsOn = ` The directive runs on to line ${directive.lastLine}: is a ";" missing?`;
      log.error(at, error.message + (directive.lastLine > at.line ? runsOn : ""));
      continue;
    }
    if (!block) continue;
    if (TABLES.includes(name)) checkTable(directive, block, log);
    else if (name === "if") checkBlock(block, `${context}_if`, log);
    else if (CHECKED_BLOCKS.includes(name)) checkBlock(block, name, log);
  }
}

function checkForm(directive: Directive, rules: Rule[], context: string): Rule {
  const { name, args, block } = directive;
  const rule = rules.find(({ contexts }) => contexts.includes(context));
  if (!rule) {
    const places = rules.flatMap(({ contexts }) => contexts).map((place) => place.replace(/(.*)_if/, "if in $1"));
    throw new ValueError(`\`${name}\` is not allowed here. It belongs in: ${places.join(", ")}.`);
  }
  if (rule.kind === "block" && !block) throw new ValueError(`\`${name}\` needs a block: it has no opening "{".`);
  if (rule.kind !== "block" && block) throw new ValueError(`\`${name}\` takes no block: it ends with ";".`);
  const { least, most } = rule;
  if (args.length < least || args.length > most) {
    const wanted = least === most ? least : most === Infinity ? `at least ${least}` : `${least} to ${most}`;
    throw new ValueError(`\`${name}\` has the wrong number of arguments: ${args.length}, where it takes ${wanted}.`);
  }
  if (name === "if") checkCondition(args);
  const read = READERS[rule.kind ?? ""];
  if (read) firstOf(directive, read);
  FORMS.get(familyOf(name))?.(directive);
  return rule;
}

function checkCondition(args: string[]): void {
  if (!/^\(.*\)$/s.test(args.join(" "))) throw new ValueError("The condition of `if` needs brackets.");
  const words = args.filter((word, index) => word !== (index === 0 ? "(" : index === args.length - 1 ? ")" : null));
  const isValid = /^\(?\$/.test(words[0] ?? "")
    ? words.length === 1 || (words.length === 3 && /^!?(?:=|~\*?)$/.test(words[1]))
    : words.length === 2 && /^\(?!?-[fdex]$/.test(words[0]);
  if (!isValid)
    throw new ValueError(
      "The condition of `if` is a variable, a comparison with spaces round its operator, or a test of a file.",
    );
}

/** What two directives of a block may not share. */
function identityOf(directive: Directive, { kind }: Rule): string | undefined {
  const { name, args } = directive;
  if (name === "upstream") return `upstream ${args[0].toLowerCase()}`;
  if (name === "limit_req_zone") return `zone ${limitZoneOf(directive).name}`;
  if (familyOf(name) === "*_cache_path") return `zone ${cachePathOf(directive).name}`;
  if (name === "limit_req") return `limit_req ${limitOf(directive).zone}`;
  if (["listen", "limit_conn", "log_format"].includes(name))
    return `${name} ${args[0]} ${args.includes("quic") || args.includes("http3")}`;
  if (name === "location") {
    const { modifier, path } = locationOf(directive);
    return /^[~@]/.test(modifier) ? undefined : `location ${modifier === "="} ${path}`;
  }
  return (kind !== undefined && kind !== "block") || name === "http" || name === "events" ? name : undefined;
}

function checkTable({ name }: Directive, rows: Directive[], log: Log): void {
  for (const row of rows) {
    if (row.block) log.error(row.at, `Unexpected "{" inside \`${name}\`.`);
    else if (name === "map" && row.args.length !== (["hostnames", "volatile"].includes(row.name) ? 0 : 1)) {
      log.error(row.at, 'A line of `map` has one key, one value and a ";".');
    }
  }
}

const NAMES = [...RULES.keys()];
/** Directives of other modules and platforms that look like slips. */
const LOOKALIKE = /^(?:js_|subs_filter|let$|devpoll_)/;
/** NAXSI and the old ModSecurity have the only directives with capitals. */
const CAPITALISED = /^(?:ModSecurity|SecRules|LibInjection|(?:Basic|Check|Main)Rule$|DeniedUrl$|LearningMode$)/;
const nearestNames = new Map<string, string>();

/** A slip of the pen is an error. Any other name may belong to a module that is not ours to know. */
function checkUnknown({ name, args, at, block }: Directive, log: Log): void {
  const lower = name.toLowerCase().slice(0, 60);
  const nearest = nearestNames.get(lower) ?? closest(lower, NAMES);
  if (nearestNames.size < 1000) nearestNames.set(lower, nearest);
  if (distance(lower, nearest) <= (lower.length > 8 ? 2 : 1) && !LOOKALIKE.test(lower)) {
    throw new ValueError(`Unknown directive. Did you mean \`${nearest}\`?`);
  }
  if (!/^[a-z]\w*$/.test(name) && !CAPITALISED.test(name))
    throw new ValueError("Unknown directive: this is not the name of one.");
  // A word on its own may be the tail of a password that held a ";".
  const shown = /^[a-z_]{2,40}2?[a-z_]{0,40}$/.test(name) && (args.length > 0 || block) ? `\`${name}\`` : "This";
  log.leaveOut(at, `${shown} is an unknown directive, taken to be a module's. Without that module NGINX rejects it.`);
}
