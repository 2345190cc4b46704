import { describe, expect, test } from "vitest";
import { UserError } from "../../sim/kernel/errors.js";
import { averaged } from "../../sim/policies/balancers/parts/response-times.js";
import { ANSWERED, FAILED, NEUTRAL } from "../../sim/policies/upstream/types.js";
import { harness, nameOf, shareOf } from "./harness.js";

const weights = (...values) => values.map((weight) => ({ weight }));
const keysOf = (proxy, count) => Array.from({ length: count }, (_, key) => proxy.send(undefined, { key })).join("");

/** Opens an attempt on one peer, by way of a request that has tried all the others. */
const openOn = (proxy, peer) => proxy.pick({ tried: proxy.peers.filter((other) => other !== peer) });

/** Four standard errors of a share. */
function expectShare(picks, name, share) {
  expect(Math.abs(shareOf(name, picks) - share)).toBeLessThanOrEqual(
    4 * Math.sqrt((share * (1 - share)) / picks.length),
  );
}

describe("round_robin", () => {
  test("weights 5, 1, 1 are spread out, not sent in a row", () => {
    expect(harness({}, weights(5, 1, 1)).sendMany(700)).toBe("AABACAA".repeat(100));
  });

  test("a failure short of max_fails lowers the weight, which each pick then raises by one", () => {
    const proxy = harness({}, [{ weight: 4, maxFails: 2 }, {}]);
    expect(proxy.send(() => 502)).toBe("A");
    expect(proxy.send(undefined, { tried: [proxy.peers[0]] })).toBe("B");
    expect(proxy.sendMany(9)).toBe("BAAABAAAA");
  });

  test("one of several proxies goes round in an order of its own, and as evenly", () => {
    const picks = harness({ count: 2 }, 10).sendMany(200);
    expect(picks).toBe(picks.slice(0, 10).repeat(20));
    expect([...picks.slice(0, 10)].sort().join("")).toBe("ABCDEFGHIJ");
    expect(picks.slice(0, 10)).not.toBe(harness({ count: 3 }, 10).sendMany(10));
  });
});

test("least_conn weighs open attempts, and breaks ties by round robin", () => {
  expect(harness({ balance: "least_conn" }, weights(2, 1)).openMany(6)).toBe("ABABAA");
});

describe("least_time", () => {
  function timed(timesMs, verdict = ANSWERED, written = {}) {
    const proxy = harness({ balance: "least_time", ...written }, timesMs.length);
    const opened = timesMs.map(() => proxy.pick());
    timesMs.forEach((timeMs, index) => {
      proxy.goTo(timeMs);
      proxy.upstream.release(opened[index], verdict, 200, 0);
    });
    return proxy;
  }

  test("a sample moves the average by a twentieth, and not at all from within 10 ms", () => {
    expect([averaged(0, 70), averaged(100, 200), averaged(100, 109)]).toEqual([70, 105, 100]);
  });

  test("a 30 ms peer takes three open attempts for each on a 110 ms peer", () => {
    expect(timed([30, 110]).openMany(6)).toBe("AABAAA");
  });

  test("averages of 0 and 19 ms tie, and one of 20 ms counts double", () => {
    const proxy = timed([0, 19, 20]);
    expect([...proxy.openMany(2)].sort().join("")).toBe("AB");
    expect([...proxy.openMany(3)].sort().join("")).toBe("ABC");
  });

  test.each([FAILED, NEUTRAL])("a failure or an abort gives no sample (verdict %i)", (verdict) => {
    expect(shareOf("A", timed([30, 900], verdict).openMany(10))).toBe(0.5);
  });

  test("an idle peer's time halves with each fail_timeout, until it is tried again", () => {
    const proxy = timed([10, 70]);
    proxy.goTo(21_900);
    expect(proxy.sendMany(4)).toBe("AAAA");
    proxy.goTo(22_100);
    expect(proxy.sendMany(4)).toContain("B");
  });

  test.each([
    [false, "BBA"],
    [true, "BBB"],
  ])("only with inflight does an attempt that hangs count against its peer (inflight %s)", (inflight, expected) => {
    const proxy = timed([10, 10], ANSWERED, { inflight });
    openOn(proxy, proxy.peers[0]);
    proxy.goTo(3000);
    expect([...proxy.openMany(3)].sort().reverse().join("")).toBe(expected);
  });
});

describe("random", () => {
  test("peers are drawn by weight, among those that are eligible", () => {
    const proxy = harness({ balance: "random" }, weights(1, 3, 4));
    expectShare(proxy.sendMany(20_000), "B", 3 / 8);
    proxy.upstream.setHealthy(proxy.peers[2], false);
    expectShare(proxy.sendMany(20_000), "B", 3 / 4);
  });

  test("with 0, 3 and 5 open, random_two picks the first two times in three, and never the last", () => {
    const proxy = harness({ balance: "random_two" }, 3);
    for (const index of [1, 1, 1, 2, 2, 2, 2, 2]) openOn(proxy, proxy.peers[index]);
    const picks = proxy.sendMany(20_000);
    expectShare(picks, "A", 2 / 3);
    expectShare(picks, "C", 0);
  });
});

describe("hash", () => {
  test("keys go where NGINX sends them", () => {
    expect(keysOf(harness({ balance: "hash" }, 3), 6)).toBe("BABABC");
    expect(keysOf(harness({ balance: "hash", consistent: true }, 3), 6)).toBe("CBCBBC");
  });

  test("a request with no key is left to round robin", () => {
    expect(harness({ balance: "hash" }, 3).sendMany(6)).toBe("ABCABC");
  });

  test("on the ring a new peer takes keys from the others, and no other key moves", () => {
    const proxy = harness({ balance: "hash", consistent: true }, 9);
    const before = keysOf(proxy, 5000);
    proxy.add(9, {}, "added");
    const after = keysOf(proxy, 5000);
    expect([...after].filter((name, key) => name !== before[key] && name !== "J")).toEqual([]);
    // A peer's part of the ring is the sum of 160 exponential arcs.
    expect(Math.abs(shareOf("J", after) - 0.1)).toBeLessThan((4 * 0.1) / Math.sqrt(160));
  });
});

describe("prefer_zone", () => {
  const hosts = [{ zone: 0 }, { zone: 1, maxConns: 1 }, { zone: 2 }, { zone: 0 }, { zone: 1, backup: true }];

  test.each(["round_robin", "least_conn", "least_time", "random", "random_two", "hash"])(
    "%s stays in the caller's zone while that has an eligible primary",
    (balance) => {
      const proxy = harness({ balance, prefer_zone: true }, hosts);
      const reached = (attempt) => [...new Set(proxy.sendMany(200, undefined, attempt))].sort().join("");
      expect([reached({ zone: 0 }), reached({ zone: 1 }), reached({ zone: -1 })]).toEqual(["AD", "B", "ABCD"]);
      expect(reached({ zone: 1, tried: [proxy.peers[1]] })).toBe("ACD");
      proxy.pick({ zone: 1 });
      expect(reached({ zone: 1 })).toBe("ACD");
    },
  );
});

describe("a user's own balancer", () => {
  const custom = (factory, hosts = 3) =>
    harness({ balance: { custom: "mine", options: { skip: 1 } } }, hosts, { balancers: { mine: factory } });

  test("gets its options and the pool, and hears of each attempt", () => {
    const heard = [];
    const proxy = custom((options, pool) => ({
      pick: () => pool.peers.filter((peer) => peer.eligible).at(-options.skip),
      opened: (peer) => heard.push(`${nameOf(peer)}${peer.conns}`),
      closed: (peer, verdict) => heard.push(`${nameOf(peer)}${peer.conns} ${verdict}`),
    }));
    proxy.send(() => 502);
    proxy.send(undefined, { tried: [proxy.peers[2]] });
    expect(heard).toEqual(["C1", `C0 ${FAILED}`, "B1", `B0 ${ANSWERED}`]);
  });

  test.each(["other", "constructor"])("that was not supplied is an error that lists those that were (%s)", (name) => {
    const make = () => harness({ balance: { custom: name } }, 1, { balancers: { mine: () => ({}) } });
    expect(make).toThrow(UserError);
    expect(make).toThrow(`No balancer "${name}" was supplied (there is: mine)`);
  });

  test("may not pick an ineligible peer, or none", () => {
    const stubborn = custom((_, pool) => ({ pick: () => pool.peers[0] }), [{ maxConns: 1 }, {}]);
    expect(nameOf(stubborn.pick())).toBe("A");
    expect(() => stubborn.pick()).toThrow('The balancer "mine" picked instance 0');
    expect(() => custom(() => ({ pick: () => undefined })).pick()).toThrow(UserError);
    expect(() => custom(() => ({}))).toThrow("has no `pick` method");
  });
});
