// NGINX's upstream rules as a pass over every peer for every pick, with no timers and nothing kept for speed.
import { crc32 } from "node:zlib";
import { draw, saltOf, unit } from "../../sim/kernel/random.js";
import { ANSWERED, FAILED } from "../../sim/policies/upstream/types.js";

const div = (a, b) => Math.floor(a / b);
const average = (avg, sample) => (avg === 0 ? sample : Math.floor(0.05 * sample + 0.95 * avg + 0.5));
const BALANCE_SALT = saltOf("balance");
const ringPoints = new Map();

function pointsOf({ index, weight }) {
  const name = `${index}/${weight}`;
  if (!ringPoints.has(name)) {
    const previous = Buffer.alloc(4);
    const points = Array.from({ length: 160 * weight }, () => {
      const point = crc32(Buffer.concat([Buffer.from(`10.0.0.${index + 1}\0${80}`), previous]));
      previous.writeUInt32LE(point);
      return point;
    });
    ringPoints.set(name, points);
  }
  return ringPoints.get(name);
}

export class LiteralNginx {
  peers = [];
  ms = 0;
  sec = 0;
  rings = new Map();

  constructor(readonly config) {}

  get single() {
    return this.peers.length === 1 && !this.peers[0].backup;
  }

  add(host, arrival) {
    const counters = { conns: 0, fails: 0, checked: 0, accessed: 0, cw: 0, avg: 0, n: 0, sum: 0, changed: 0, ift: 0 };
    const peer = { ...host, ...counters, ew: host.weight, healthy: arrival !== "checking", t0: null };
    this.peers = [...this.peers, peer].sort((a, b) => a.index - b.index);
    if (arrival === "added") peer.t0 = this.ms;
    this.clearSingle();
    return peer;
  }

  remove(peer) {
    this.peers = this.peers.filter((other) => other !== peer);
    this.clearSingle();
  }

  clearSingle() {
    if (this.single) Object.assign(this.peers[0], { fails: 0, t0: null });
  }

  setHealthy(peer, healthy) {
    if (healthy && !peer.healthy && !this.single) peer.t0 = this.ms;
    peer.healthy = healthy;
  }

  ramp(peer) {
    const slowStart = this.config.slow_start;
    return slowStart === 0 || peer.t0 === null ? 100 : Math.min(100, div(100 * (this.ms - peer.t0), slowStart));
  }

  inService(peer) {
    const locked = peer.maxFails > 0 && peer.fails >= peer.maxFails && this.sec - peer.checked <= failTimeout(peer);
    return peer.healthy && !locked;
  }

  panics(tier) {
    const share = (peers) => peers.filter((peer) => this.inService(peer)).length / peers.length;
    const health = (backup) => Math.floor(140 * share(this.tier(backup)) + 1e-9) || 0;
    return health(false) + health(true) < 100 && share(tier) < this.config.panic_below;
  }

  tier(backup) {
    return this.peers.filter((peer) => peer.backup === backup);
  }

  pick(attempt, tried) {
    for (const backup of tried.some((peer) => peer.backup) ? [true] : [false, true]) {
      const tier = this.tier(backup);
      const panic = this.panics(tier);
      const eligible = tier.filter(
        (peer) =>
          !tried.includes(peer) && (panic || this.inService(peer)) && !(peer.maxConns && peer.conns >= peer.maxConns),
      );
      if (eligible.length > 0) return this.open(this.choose(tier, eligible, attempt));
    }
    return null;
  }

  open(peer) {
    peer.conns++;
    if (this.sec - peer.checked > failTimeout(peer)) peer.checked = this.sec;
    peer.sum += (this.ms - peer.changed) * peer.n;
    peer.changed = this.ms;
    peer.n++;
    return peer;
  }

  choose(tier, eligible, attempt) {
    const { balance } = this.config;
    if (balance === "least_conn") return this.least(eligible, (peer) => peer.conns);
    if (balance === "least_time") return this.least(eligible, (peer) => this.time(peer) * (1 + peer.conns));
    if (balance === "round_robin" || tier[0].backup || tier.length === 1) return this.roundRobin(eligible);
    if (balance === "hash" && attempt.key < 0) return this.roundRobin(eligible);
    const usable = this.draws(tier, attempt).filter((peer) => eligible.includes(peer));
    if (balance !== "random_two") return usable[0] ?? this.roundRobin(eligible);
    const [first, second] = new Set(usable);
    if (second === undefined) return this.roundRobin(eligible);
    return first.conns / first.weight < second.conns / second.weight ? first : second;
  }

  /** The 21 peers that a drawing method would come to, in order. */
  draws(tier, { id, key }) {
    const rounds = Array.from({ length: 21 }, (_, round) => round);
    const line = tier.flatMap((peer) => Array(peer.weight).fill(peer));
    if (this.config.balance !== "hash") {
      return rounds.map((round) => line[Math.floor(unit(draw(draw(id, BALANCE_SALT), round)) * line.length)]);
    }
    if (this.config.consistent) {
      const ring = this.ring(tier);
      const hash = crc32(`k${key}`);
      const start = Math.max(
        0,
        ring.findIndex(({ point }) => point >= hash),
      );
      return rounds.map((round) => ring[(start + round) % ring.length].peer);
    }
    let h = 0;
    return rounds.map((round) => {
      h += (crc32(`${round || ""}k${key}`) >>> 16) & 0x7fff;
      return line[h % line.length];
    });
  }

  ring(tier) {
    if (!this.rings.has(this.peers)) {
      const ring = tier.flatMap((peer) => pointsOf(peer).map((point) => ({ point, peer })));
      this.rings.set(
        this.peers,
        ring.sort((a, b) => a.point - b.point),
      );
    }
    return this.rings.get(this.peers);
  }

  roundRobin(peers) {
    let total = 0;
    let best = null;
    for (const peer of peers) {
      peer.cw += peer.ew * this.ramp(peer);
      total += peer.ew * this.ramp(peer);
      if (peer.ew < peer.weight) peer.ew++;
      if (best === null || peer.cw > best.cw) best = peer;
    }
    best.cw -= total;
    return best;
  }

  least(peers, loadOf) {
    const all = peers.map((peer) => ({ peer, load: loadOf(peer), weight: peer.weight * this.ramp(peer) }));
    // A peer at the very start of its ramp has no weight to divide by: it comes last.
    const weighty = all.filter(({ weight }) => weight > 0);
    const lowest = weighty.filter((a) => weighty.every((b) => a.load * b.weight <= b.load * a.weight));
    const tied = (lowest.length > 0 ? lowest : all).map(({ peer }) => peer);
    return tied.length === 1 ? tied[0] : this.roundRobin(tied);
  }

  time(peer) {
    let t = peer.avg;
    const idle = this.sec - peer.checked;
    if (idle > failTimeout(peer)) for (let i = div(idle, failTimeout(peer) + 1); i > 0 && t > 0; i--) t = div(t, 2);
    if (this.config.inflight && peer.n > 0) {
      peer.ift = average(peer.ift, div(peer.sum, peer.n) + (this.ms - peer.changed));
      t = Math.max(t, peer.ift);
    }
    return t > 5000 ? 5000 : t + 20 - (t % 20);
  }

  release(peer, verdict, startedMs) {
    const elapsed = this.ms - startedMs;
    peer.conns--;
    peer.sum = peer.n === 1 ? 0 : peer.sum + (this.ms - peer.changed) * peer.n - elapsed;
    peer.changed = this.ms;
    peer.n--;
    if (verdict === ANSWERED) peer.avg = average(peer.avg, elapsed);
    if (this.single) return;
    if (verdict === FAILED) this.fail(peer);
    else if (peer.accessed < peer.checked) {
      if (peer.maxFails > 0 && peer.fails >= peer.maxFails) peer.t0 = this.ms;
      peer.fails = 0;
    }
  }

  fail(peer) {
    const slowStart = this.config.slow_start;
    peer.fails++;
    peer.accessed = this.sec;
    peer.checked = this.sec;
    if (peer.maxFails === 0) return;
    if (slowStart === 0) peer.ew = Math.max(0, peer.ew - div(peer.weight, peer.maxFails));
    else if (peer.fails >= peer.maxFails) peer.t0 = null;
    else {
      const from = this.ramp(peer) === 100 ? this.ms - slowStart : peer.t0;
      peer.t0 = Math.min(this.ms, from + div(slowStart, peer.maxFails));
    }
  }
}

function failTimeout(peer) {
  return peer.failTimeoutMs / 1000;
}
