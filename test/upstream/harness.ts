import { Clock } from "../../sim/kernel/clock.js";
import { stream } from "../../sim/kernel/random.js";
import { WallClock } from "../../sim/kernel/wall-clock.js";
import { ANSWERED, FAILED } from "../../sim/policies/upstream/types.js";
import { createUpstream } from "../../sim/policies/upstream/upstream.js";
import { proxy } from "../../sim/scenario/schema/proxy.js";

export const HOST = { zone: 0, weight: 1, backup: false, maxConns: 0, maxFails: 0, failTimeoutMs: 10_000 };

export const nameOf = (peer) => (peer === null ? "-" : String.fromCharCode(65 + peer.host.index));

/** An upstream on a clock of its own, with peers A, B, C... `hosts` is a count, or each one's settings. */
export function harness(written, hosts, { balancers = {}, phaseMs = 0 } = {}) {
  const clock = new Clock(1e6, () => {
    throw new Error("The clock spins");
  });
  const wall = new WallClock(phaseMs);
  const ids = stream(1, "attempts");
  const ejections = [];
  const openings = [];
  const upstream = createUpstream(proxy.parse(written), {
    clock,
    wall,
    stream: stream(1, JSON.stringify(written)),
    balancers,
    onEjection: (peer, ejected) => ejections.push([nameOf(peer), ejected ? "out" : "back", Math.round(clock.nowMs)]),
    onOpening: () => openings.push(Math.round(clock.nowMs)),
  });
  const add = (index, host = {}, arrival = "initial") => upstream.add({ ...HOST, index, ...host }, arrival);
  const peers = (typeof hosts === "number" ? Array(hosts).fill({}) : hosts).map((host, index) => add(index, host));
  const pick = (attempt = {}) => upstream.pick({ id: ids.int32(), key: -1, zone: 0, tried: null, ...attempt });
  /** One attempt that ends at once with the status that `statusOf` gives for its peer's name. */
  const send = (statusOf = () => 200, attempt = {}) => {
    const peer = pick(attempt);
    if (peer === null) return "-";
    const status = statusOf(nameOf(peer));
    upstream.release(peer, status === 200 ? ANSWERED : FAILED, status, clock.nowMs);
    return nameOf(peer);
  };
  return {
    clock,
    wall,
    upstream,
    peers,
    ejections,
    openings,
    add,
    pick,
    send,
    sendMany: (count, statusOf = undefined, attempt = {}) =>
      Array.from({ length: count }, () => send(statusOf, attempt)).join(""),
    /** Attempts that stay open. */
    openMany: (count) => Array.from({ length: count }, () => nameOf(pick())).join(""),
    goTo(timeMs) {
      clock.at(timeMs, () => clock.stop(), null);
      clock.run();
    },
  };
}

export function shareOf(name, picks) {
  return [...picks].filter((picked) => picked === name).length / picks.length;
}
