import { describe, expect, test } from "vitest";
import { ANSWERED, FAILED, NEUTRAL } from "../../sim/policies/upstream/types.js";
import { harness, nameOf, shareOf } from "./harness.js";

const fail = () => 502;
const failing = (names, status) => (name) => (names.includes(name) ? status : 200);
const withBackup = (primary) => harness({}, [primary, { backup: true }]);

function sendAt(proxy, timeMs, statusOf = undefined) {
  proxy.goTo(timeMs);
  return proxy.send(statusOf);
}

describe("passive checks", () => {
  test("a lockout ends at the first whole second after fail_timeout", () => {
    const proxy = withBackup({ maxFails: 1, failTimeoutMs: 2000 });
    expect([sendAt(proxy, 100, fail), sendAt(proxy, 2900), sendAt(proxy, 3100)]).toEqual(["A", "B", "A"]);
    expect(proxy.ejections).toEqual([
      ["A", "out", 100],
      ["A", "back", 3000],
    ]);
    expect(proxy.openings).toEqual([3000]);
  });

  test("successes between failures do not reset the count", () => {
    const proxy = withBackup({ maxFails: 3 });
    expect([502, 200, 502, 200, 502, 200].map((status) => proxy.send(() => status)).join("")).toBe("AAAAAB");
  });

  test("failures further apart than fail_timeout add up if nothing succeeds between them", () => {
    const proxy = withBackup({ maxFails: 3, failTimeoutMs: 1000 });
    expect([100, 3100, 6100, 6200].map((timeMs) => sendAt(proxy, timeMs, fail)).join("")).toBe("AAAB");
  });

  test("a success after a quiet fail_timeout resets the count", () => {
    const proxy = withBackup({ maxFails: 2, failTimeoutMs: 1000 });
    const picks = [sendAt(proxy, 100, fail), sendAt(proxy, 3100), sendAt(proxy, 3200, fail), sendAt(proxy, 3300)];
    expect(picks.join("")).toBe("AAAA");
  });

  test.each([
    [ANSWERED, "A"],
    [NEUTRAL, "A"],
    [FAILED, "B"],
  ])("one trial follows a lockout, and only its failure starts another (verdict %i)", (verdict, next) => {
    const proxy = withBackup({ maxFails: 1, failTimeoutMs: 2000 });
    proxy.send(fail);
    proxy.goTo(3100);
    const trial = proxy.pick();
    expect(nameOf(trial) + proxy.sendMany(3)).toBe("ABBB");
    proxy.goTo(3600);
    proxy.upstream.release(trial, verdict, 0, 3100);
    expect(proxy.send()).toBe(next);
  });

  test("a single server is never locked out, but one with an unhealthy sibling is", () => {
    expect(harness({}, [{ maxFails: 1 }]).sendMany(3, fail)).toBe("AAA");
    const pair = harness({}, [{ maxFails: 1 }, {}]);
    pair.upstream.setHealthy(pair.peers[1], false);
    expect(pair.sendMany(3, fail)).toBe("A--");
    expect(pair.upstream.triesMax).toBe(2);
    pair.upstream.setListed(pair.peers[1], false);
    expect(pair.sendMany(3, fail)).toBe("AAA");
    expect(pair.upstream.triesMax).toBe(1);
  });

  test("closing reports ejected peers back and leaves no timer", () => {
    const proxy = harness({ outlier: {} }, [{ maxFails: 1 }, {}]);
    proxy.send(fail);
    proxy.upstream.close();
    proxy.clock.run();
    expect([proxy.clock.nowMs, proxy.ejections.at(-1)]).toEqual([0, ["A", "back", 0]]);
  });
});

describe("tiers", () => {
  test("a full peer is passed over for the backup, or for none, and no failure is recorded", () => {
    expect(withBackup({ maxConns: 2 }).openMany(4)).toBe("AABB");
    const proxy = harness({}, [{ maxConns: 1, maxFails: 1 }]);
    expect(proxy.openMany(2)).toBe("A-");
    proxy.upstream.release(proxy.peers[0], ANSWERED, 200, 0);
    expect(proxy.openMany(1)).toBe("A");
  });

  test("a request that has reached the backups never goes back", () => {
    const proxy = withBackup({});
    expect([proxy.send(undefined, { tried: [proxy.peers[1]] }), proxy.send()]).toEqual(["-", "A"]);
  });

  test("a peer that is still checking gets nothing, and is not reported as ejected", () => {
    const proxy = harness({}, 1);
    const peer = proxy.add(1, {}, "checking");
    proxy.upstream.setHealthy(peer, false);
    expect(proxy.sendMany(2)).toBe("AA");
    proxy.upstream.setHealthy(peer, true);
    expect([proxy.sendMany(2), proxy.ejections]).toEqual(["AB", []]);
  });
});

describe("slow start", () => {
  function recovering(written, hosts = 2) {
    const proxy = harness({ slow_start: "30s", ...written }, hosts);
    proxy.upstream.setHealthy(proxy.peers[0], false);
    proxy.upstream.setHealthy(proxy.peers[0], true);
    return proxy;
  }

  test.each([
    [3000, 1 / 11],
    [15_000, 1 / 3],
    [30_000, 1 / 2],
    [90_000, 1 / 2],
  ])("after %i ms of 30 s a returning peer has %f of the traffic of two", (timeMs, share) => {
    const proxy = recovering({});
    proxy.goTo(timeMs);
    expect(shareOf("A", proxy.sendMany(660))).toBeCloseTo(share, 9);
  });

  test.each([
    { balance: "random" },
    { balance: "random_two" },
    { balance: "hash" },
    { balance: "hash", consistent: true },
  ])("with %j a ramping peer is drawn in proportion to its weight", (written) => {
    const [peers, draws] = [20, 40_000];
    const proxy = recovering(written, peers);
    const shareAt = (timeMs) => {
      proxy.goTo(timeMs);
      return shareOf("A", Array.from({ length: draws }, (_, key) => proxy.send(undefined, { key })).join(""));
    };
    const [quarter, full] = [shareAt(7500), shareAt(30_000)];
    const expected = (0.25 * full) / (1 - 0.75 * full);
    expect(Math.abs(quarter - expected)).toBeLessThan(4 * Math.sqrt(expected / draws));
  });

  test("it changes shares and not rates: the only eligible primary gets everything", () => {
    expect(recovering({}, [{}, { backup: true }]).sendMany(5)).toBe("AAAAA");
  });

  test("under least_conn an idle ramping peer beats any busy one", () => {
    const proxy = recovering({ balance: "least_conn" });
    proxy.goTo(300);
    expect(proxy.openMany(4)).toBe("BABB");
  });

  test("a failure short of max_fails takes that share off the ramp", () => {
    const proxy = harness({ slow_start: "30s" }, [{ maxFails: 2 }, {}]);
    proxy.send(fail);
    expect(shareOf("A", proxy.sendMany(300))).toBeCloseTo(1 / 3, 2);
  });

  test("a peer that is listed again eases back in", () => {
    const proxy = harness({ slow_start: "30s" }, 2);
    proxy.upstream.setListed(proxy.peers[0], false);
    expect(proxy.sendMany(2)).toBe("BB");
    proxy.upstream.setListed(proxy.peers[0], true);
    proxy.goTo(15_000);
    expect(shareOf("A", proxy.sendMany(300))).toBeCloseTo(1 / 3, 9);
  });
});

describe("outlier ejection", () => {
  const ejected = (proxy) => proxy.ejections.flatMap(([name, what]) => (what === "out" ? name : [])).join("");
  const timesOf = (proxy) => proxy.ejections.map(([, , timeMs]) => timeMs / 1000);

  function failFiveTimesAt(proxy, seconds) {
    proxy.goTo(seconds * 1000);
    proxy.sendMany(60, failing("A", 500));
  }

  test("the fifth error in a row ejects, and a success in between starts the count again", () => {
    const proxy = harness({ outlier: {} }, 10);
    proxy.sendMany(40, failing("A", 500));
    proxy.sendMany(10);
    proxy.sendMany(40, failing("A", 500));
    expect(ejected(proxy)).toBe("");
    proxy.sendMany(10, failing("A", 500));
    expect(proxy.sendMany(30)).not.toContain("A");
  });

  test.each([
    [111, 210],
    [121, 190],
    [131, 170],
  ])("ejections lengthen, end at a sweep and are forgiven one a sweep: a third at %i s ends at %i s", (at, back) => {
    const proxy = harness({ outlier: {} }, 10);
    for (const seconds of [3, 41, at]) failFiveTimesAt(proxy, seconds);
    proxy.goTo(400_000);
    expect(timesOf(proxy)).toEqual([3, 40, 41, 110, at, back]);
  });

  test("max_ejection_time caps an ejection, and jitter adds to it", () => {
    const capped = harness({ outlier: { max_ejection_time: "40s" } }, 10);
    for (const seconds of [3, 41]) failFiveTimesAt(capped, seconds);
    capped.goTo(400_000);
    expect(timesOf(capped)).toEqual([3, 40, 41, 90]);
    const jittered = harness(
      { outlier: { interval: "1s", max_ejection_time_jitter: "20s", max_ejection_percent: 100 } },
      20,
    );
    jittered.sendMany(100, () => 500);
    jittered.goTo(60_000);
    const returns = timesOf(jittered).slice(20);
    expect(returns.filter((seconds) => seconds > 30 && seconds <= 50)).toHaveLength(20);
    expect(new Set(returns).size).toBeGreaterThan(5);
  });

  test.each([
    [10, {}, "A"],
    [9, {}, ""],
    [9, { always_eject_one_host: true }, "A"],
    [10, { max_ejection_percent: 20 }, "AB"],
    [10, { enforcing_consecutive_5xx: 0 }, ""],
    [10, { consecutive_5xx: 0 }, ""],
  ])("of %i hosts with two bad, under %j, those ejected are '%s'", (hosts, outlier, expected) => {
    const proxy = harness({ outlier }, hosts);
    proxy.sendMany(300, failing("AB", 503));
    expect(ejected(proxy)).toBe(expected);
  });

  test.each([
    [500, ""],
    [504, "A"],
  ])("only 502, 503 and 504 are gateway failures (%i)", (status, expected) => {
    const proxy = harness({ outlier: { consecutive_5xx: 0, enforcing_consecutive_gateway_failure: 100 } }, 10);
    proxy.sendMany(50, failing("A", status));
    expect(ejected(proxy)).toBe(expected);
  });

  test.each([
    [5, "A", 100, "A"],
    [5, "A", 99, ""],
    [12, "ABCD", 100, ""],
  ])("among %i hosts where %s fail half of %i requests, the sweep ejects '%s'", (hosts, bad, volume, expected) => {
    const proxy = harness({ outlier: { max_ejection_percent: 50 } }, hosts);
    for (let lap = 0; lap < volume; lap++) proxy.sendMany(hosts, failing(lap % 2 ? bad : "", 500));
    expect(ejected(proxy)).toBe("");
    proxy.goTo(10_001);
    expect(ejected(proxy)).toBe(expected);
  });

  test.each([
    [85, "AB"],
    [84, ""],
  ])("a failure percentage of %i ejects '%s' when that test is enforced", (percent, expected) => {
    const outlier = { consecutive_5xx: 0, enforcing_failure_percentage: 100, max_ejection_percent: 50 };
    const proxy = harness({ outlier }, 5);
    for (let lap = 0; lap < 100; lap++) proxy.sendMany(5, failing(lap < percent ? "AB" : "", 500));
    proxy.goTo(10_001);
    expect(ejected(proxy)).toBe(expected);
  });

  test("a passing probe ends an ejection, and a removed host frees its place under the cap", () => {
    const proxy = harness({ outlier: {} }, 11);
    proxy.sendMany(60, failing("A", 500));
    proxy.upstream.probePassed(proxy.peers[0]);
    expect(proxy.sendMany(80, failing("A", 500))).toContain("A");
    proxy.upstream.remove(proxy.peers[0]);
    proxy.sendMany(80, failing("B", 500));
    expect(proxy.ejections.map(([name, what]) => `${name} ${what}`).join()).toBe("A out,A back,A out,A back,B out");
  });
});

describe("panic", () => {
  function withHealthy(healthy, written, hosts = 10) {
    const proxy = harness(written, hosts);
    for (const peer of proxy.peers.slice(healthy, 10)) proxy.upstream.setHealthy(peer, false);
    return new Set(proxy.sendMany(100));
  }

  test("with 5 of 10 healthy those 5 are used, and with 4 all 10", () => {
    expect([5, 4].map((healthy) => withHealthy(healthy, { panic_below: "50%" }).size)).toEqual([5, 10]);
  });

  test("without a threshold nothing fails open", () => {
    expect(withHealthy(0, {})).toEqual(new Set("-"));
  });

  test("healthy backups prevent it", () => {
    const hosts = [...Array(10).fill({}), { backup: true }];
    expect(withHealthy(2, { panic_below: "50%" }, hosts)).toEqual(new Set("AB"));
  });
});
