import { defined, type Keys, noted, timeText } from "../draft.js";
import type { Log } from "../log.js";
import type { Peer } from "../parts.js";
import { queueOf, type ServerLine, serverOf } from "./forms.js";
import type { Directive } from "./parse.js";
import { positiveTimeText } from "./settings.js";
import { listUnmodelled } from "./unmodelled.js";

/** What an `upstream` block says by itself. */
export interface Group {
  peers: Peer[];
  isDynamic: boolean;
  /** All of NGINX's workers share one view of it. */
  hasZone: boolean;
  keys: Keys;
}

const METHODS = ["least_conn", "least_time", "hash", "ip_hash", "random"];
const WITHOUT_BACKUPS = ["hash", "ip_hash", "random"];

export function groupOf({ block = [], at }: Directive, isWhole: boolean, log: Log): Group {
  const last = (...names: string[]): Directive | undefined => block.findLast(({ name }) => names.includes(name));
  const lines = block.filter(({ name }) => name === "server").map(serverOf);
  const hasZone = last("zone") !== undefined;
  listUnmodelled(block, log);
  if (lines.length === 0 && !hasZone && isWhole) log.error(at, "There are no servers in this upstream.");
  if (lines.length > 0 && lines.every((line) => line.backup))
    log.error(at, "Every server in this upstream is a backup.");
  checkOrder(block, log);

  const live = lines.filter((line) => !line.down && !line.drain);
  for (const line of lines.filter((line) => line.down || line.drain)) {
    const alone = live.length === 1 ? " The one server left is never locked out here, though in NGINX it can be." : "";
    log.leaveOut(line.at, `This server takes no new requests, so it is not an instance.${alone}`);
  }
  const queue = last("queue");
  const { limit, timeout } = queue ? queueOf(queue) : { limit: 0 };
  const keys = {
    ...balanceOf(last(...METHODS), log),
    slow_start: slowStartOf(live, log),
    queue:
      queue &&
      noted(defined({ limit, timeout: timeout === undefined ? undefined : positiveTimeText(timeout) }), queue.at),
  };
  return { peers: live.map(peerOf), isDynamic: lines.length === 0, hasZone, keys };
}

/** NGINX checks a server's parameters against the method that stands above it. */
function checkOrder(block: Directive[], log: Log): void {
  let method: string | undefined;
  for (const { name, args, at } of block) {
    if (METHODS.includes(name)) method = name;
    if (name !== "server" || !WITHOUT_BACKUPS.includes(method ?? "")) continue;
    const refused = args.slice(1).find((word) => word === "backup" || word.startsWith("slow_start="));
    if (refused) log.error(at, `\`${method}\` does not support \`${refused.split("=")[0]}\`.`);
  }
}

function peerOf({ label, host, at, weight, backup, max_conns, max_fails, fail_timeout }: ServerLine): Peer {
  const failTimeout = fail_timeout === undefined ? undefined : timeText(fail_timeout);
  return { label, host, at, keys: defined({ weight, backup, max_conns, max_fails, fail_timeout: failTimeout }) };
}

function balanceOf(method: Directive | undefined, log: Log): Keys {
  if (!method) return {};
  const { name, args, at } = method;
  const word = (wanted: string): Keys => (args.includes(wanted) ? { [wanted]: noted(true, at) } : {});
  if (name === "ip_hash") return { balance: noted("hash", at, "a key stands for a client's /24 network") };
  if (name !== "random") return { balance: noted(name, at), ...word(name === "hash" ? "consistent" : "inflight") };
  if (args.some((text) => text.startsWith("least_time"))) {
    log.leaveOut(at, "`least_time=`: of the two servers drawn, the one with fewer connections is taken.");
  }
  return { balance: noted(args.includes("two") ? "random_two" : "random", at) };
}

function slowStartOf(lines: ServerLine[], log: Log): Keys[string] {
  const first = lines.find((line) => line.slow_start);
  if (!first?.slow_start) return undefined;
  for (const { slow_start, at } of lines) {
    if (slow_start === first.slow_start) continue;
    log.leaveOut(at, `A proxy has one \`slow_start\`, so this server gets that of line ${first.at.line}.`);
  }
  return noted(timeText(first.slow_start), first.at);
}
