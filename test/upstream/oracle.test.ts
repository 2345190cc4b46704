import * as fc from "fast-check";
import { expect, test } from "vitest";
import { draw, stream, unit } from "../../sim/kernel/random.js";
import { ANSWERED, FAILED, NEUTRAL } from "../../sim/policies/upstream/types.js";
import { proxy } from "../../sim/scenario/schema/proxy.js";
import { HOST, harness } from "./harness.js";
import { LiteralNginx } from "./literal-nginx.js";

const METHODS = [
  { balance: "round_robin" },
  { balance: "least_conn" },
  { balance: "least_time" },
  { balance: "least_time", inflight: true },
  { balance: "random" },
  { balance: "random_two" },
  { balance: "hash" },
  { balance: "hash", consistent: true },
];

const host = fc.record({
  weight: fc.constantFrom(1, 1, 2, 3, 7, 12),
  backup: fc.constantFrom(false, false, false, true),
  maxConns: fc.constantFrom(0, 0, 1, 3),
  maxFails: fc.constantFrom(0, 1, 1, 3),
  failTimeoutMs: fc.constantFrom(0, 1000, 3000),
});
const equalHosts = fc
  .tuple(host, fc.integer({ min: 1, max: 50 }))
  .map(([one, n]) => Array(n).fill({ ...one, backup: false }));

const story = fc.record({
  hosts: fc.oneof(fc.array(host, { minLength: 1, maxLength: 60, size: "max" }), equalHosts),
  slowStart: fc.constantFrom(0, "700ms", "5s"),
  panicBelow: fc.constantFrom(0, 0, 0.5),
  // Calm stories let round robin settle into its cursor, and then disturb it.
  trouble: fc.constantFrom(0, 0.01, 0.1, 0.5),
  seed: fc.nat(),
});

/** The real upstream and the literal one, told the same things. A peer or an attempt is a pair of both sides' own. */
class Twins {
  open = [];

  constructor(written, hosts, seed) {
    this.dice = stream(seed, "story");
    this.real = harness(written, [], { phaseMs: 333.5 });
    this.literal = new LiteralNginx(proxy.parse(written));
    this.wait(0);
    this.pairs = hosts.map((host, index) => this.add(index, host, "initial"));
  }

  below(count) {
    return Math.floor(unit(this.dice.int32()) * count);
  }

  chance(share) {
    return unit(this.dice.int32()) < share;
  }

  add(index, host, arrival) {
    const real = this.real.add(index, host, arrival);
    return { real, literal: this.literal.add({ ...HOST, ...host, index }, arrival), removed: false };
  }

  wait(lengthMs) {
    this.real.goTo(this.literal.ms + lengthMs);
    this.literal.ms += lengthMs;
    this.literal.sec = this.real.wall.secondAt(this.literal.ms);
  }

  pick(key, tried) {
    const attempt = { id: this.dice.int32(), key };
    const real = this.real.pick({ ...attempt, tried: tried.map((pair) => pair.real) });
    const literal = this.literal.pick(
      attempt,
      tried.map((pair) => pair.literal),
    );
    if (real?.host.index !== literal?.index) expect(real?.host.index).toBe(literal?.index);
    if (real !== null) this.open.push({ key, tried: [...tried, { real, literal }], startedMs: this.literal.ms });
  }

  release(trouble) {
    const [{ key, tried, startedMs }] = this.open.splice(this.below(this.open.length), 1);
    const verdict = this.chance(trouble) ? FAILED : this.chance(0.1) ? NEUTRAL : ANSWERED;
    this.real.upstream.release(tried.at(-1).real, verdict, 0, startedMs);
    this.literal.release(tried.at(-1).literal, verdict, startedMs);
    if (verdict === FAILED && this.chance(0.8)) this.pick(key, tried);
  }

  act(hosts, trouble, releaseShare) {
    if (this.chance(0.3)) this.wait(this.below(this.chance(0.05) ? 4000 : 60));
    if (this.chance(trouble / 3)) this.changeFleet(hosts);
    if (this.open.length > 0 && this.chance(releaseShare)) this.release(trouble);
    else this.pick(this.below(2000) - 20, []);
  }

  changeFleet(hosts) {
    const index = this.below(this.pairs.length);
    const pair = this.pairs[index];
    if (pair.removed) {
      this.pairs[index] = this.add(index, hosts[this.below(hosts.length)], this.chance(0.5) ? "added" : "checking");
    } else if (this.chance(0.2)) {
      pair.removed = true;
      this.real.upstream.remove(pair.real);
      this.literal.remove(pair.literal);
    } else {
      const healthy = this.chance(0.6);
      this.real.upstream.setHealthy(pair.real, healthy);
      this.literal.setHealthy(pair.literal, healthy);
    }
    expect(this.real.upstream.triesMax).toBe(this.literal.peers.length);
  }
}

test.each(METHODS)(
  "every pick is the one that NGINX's rules give, through failures and changes: %j",
  async (method) => {
    const ramps = method.balance === "round_robin" || method.balance.startsWith("least");
    const property = fc.property(story, ({ hosts: all, slowStart, panicBelow, trouble, seed }) => {
      // Beyond eight busy peers `inflight` samples them in turn: the last test covers that.
      const hosts = method.inflight ? all.slice(0, 8) : all;
      const written = { ...method, slow_start: ramps ? slowStart : 0, panic_below: panicBelow };
      const twins = new Twins(written, hosts, seed);
      for (let step = 0; step < 500; step++) twins.act(hosts, trouble, 0.48);
      twins.real.upstream.close();
      const reports = twins.real.ejections.map(([, what]) => what);
      expect(2 * reports.filter((what) => what === "out").length).toBe(reports.length);
    });
    await fc.assert(property, { seed: 1, numRuns: Number(process.env.STORIES ?? 50) });
  },
);

// Only fleets this large play the tournament. As they fill up and empty, they go from it to the scan and back.
test.each([
  ["round_robin", 150, [1, 2, 7]],
  ["least_conn", 400, [1]],
  ["least_conn", 400, [1, 2, 7]],
  ["least_time", 400, [1]],
])("%s over %i peers of weights %j matches NGINX's through failures and changes", (balance, count, weights) => {
  const hosts = Array.from({ length: count }, (_, index) => ({
    weight: weights[index % weights.length],
    maxConns: 3,
    maxFails: 3,
    failTimeoutMs: 1000,
  }));
  const twins = new Twins({ balance, slow_start: "5s" }, hosts, count);
  for (let tide = 0; tide < 3; tide++) {
    while (twins.open.length < 2.7 * count) twins.act(hosts, 0.02, 0.3);
    while (twins.open.length > 0) twins.act(hosts, 0.02, 0.7);
  }
});

test("round robin over 300 different weights matches NGINX's for 20,000 picks", () => {
  const hosts = Array.from({ length: 300 }, (_, index) => ({ weight: 1 + (draw(index, 1) >>> 20) }));
  const twins = new Twins({}, hosts, 1);
  for (let step = 0; step < 20_000; step++) twins.pick(-1, []);
  expect(twins.open.length).toBe(20_000);
});

test("with more busy peers than are sampled at a pick, `inflight` starves slow peers as much as NGINX's does", () => {
  const written = { balance: "least_time", inflight: true };
  const slow = (index) => index % 4 === 0;
  const slowShareOf = (pick, release, twins) => {
    const due = new Map();
    let slowPicks = 0;
    for (let ms = 0; ms < 3000; ms++) {
      twins.wait(1);
      for (const [peer, startedMs] of due.get(ms) ?? []) release(peer, startedMs);
      for (let count = 0; count < 4; count++) {
        const peer = pick();
        const isSlow = slow((peer.host ?? peer).index);
        const endMs = ms + 1 + twins.below(100) + (isSlow && ms > 1000 ? 1500 : 0);
        due.set(endMs, [...(due.get(endMs) ?? []), [peer, twins.literal.ms]]);
        if (isSlow && ms > 1000) slowPicks++;
      }
    }
    return slowPicks / 8000;
  };
  const [a, b] = [1, 2].map(() => new Twins(written, Array(120).fill({}), 1));
  const real = slowShareOf(a.real.pick, (peer, startedMs) => a.real.upstream.release(peer, ANSWERED, 0, startedMs), a);
  const literal = slowShareOf(
    () => b.literal.pick({}, []),
    (peer, startedMs) => b.literal.release(peer, ANSWERED, startedMs),
    b,
  );
  expect(real / literal).toBeGreaterThan(0.9);
  expect(real / literal).toBeLessThan(1.1);
});
