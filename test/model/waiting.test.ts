import { expect, test } from "vitest";
import { Tickets } from "../../sim/model/instance/tickets.js";
import { RowList } from "../../sim/model/request-rows.js";
import { steady, trace } from "../support/trace.js";

// A request that waits is kept as a row of numbers, and must come out of it as it went in.

test("tickets give back each request, its endpoint and its caller, however many there are", () => {
  const tickets = new Tickets(() => {});
  const line = new RowList(tickets);
  const requests = Array.from({ length: 300 }, (_, index) => ({
    id: -(2 ** 31) + index,
    size: [1, 0.25, 7][index % 3],
    key: [-1, 999_999_999 - index][index % 2],
    priority: 1000 - 6 * index,
    idempotent: index % 5 === 0,
  }));
  const callers = requests.map(() => ({}));
  for (const [index, request] of requests.entries()) line.push(tickets.issue(request, callers[index], index, line));
  tickets.desert(callers[7]);

  for (const [index, request] of requests.entries()) {
    const ticket = line.first;
    line.remove(ticket);
    expect([tickets.requestOf(ticket), tickets.endpointOf(ticket)]).toEqual([request, index]);
    expect(tickets.redeem(ticket)).toBe(index === 7 ? null : callers[index]);
  }
  expect([line.size, tickets.inUse, callers.filter(({ line }) => line !== null)]).toEqual([0, 0, []]);
});

test("requests make the same calls whether or not they have waited for a worker", () => {
  const web = { rate: "100/s", for: "10s", keys: { count: 700 } };
  const steps = [{ wait: "50ms" }, { call: "db", chance: "50%", cache: { valid: "1h", warm: false } }];
  const services = { db: { time: "0ms" } };
  const [waited, atOnce] = [1, 10].map((workers) => steady(web, { workers, steps }, { services }).metrics);
  expect([waited["api.queue_max"] > 700, atOnce["api.queue_max"]]).toEqual([true, 0]);
  for (const name of ["api.db.requests", "db.completed"]) expect(waited[name]).toBe(atOnce[name]);
  expect(waited["db.completed"]).toBeLessThan(waited["api.db.requests"]);
});

test("an instance that is scaled away first serves the requests that its rate limit holds", () => {
  const api = { time: "10ms", rate_limit: { rate: "0.1/s", burst: 1 } };
  const events = [{ at: "1s", do: "scale", service: "api", to: 0 }];
  expect(trace(api, [0, 0], { events }).outcomes).toEqual(["ok 10", "ok 10010"]);
});

const impatient = { rate: "100/s", timeout: "1s" };
const limits = { records: 1000 };

test("a hung process forgets a request whose caller has left", () => {
  const events = [{ at: "0s", do: "hang", service: "api" }];
  expect(steady(impatient, { time: "1ms" }, { events, limits }).metrics["web.failed.timeout"]).toBe(10_000);
});

test("a line whose callers have left still counts against `limits.records`, and its service is named", () => {
  expect(() => steady(impatient, { workers: 1, time: "1h" }, { limits })).toThrow(/"api" took the run past 1,000/);
});
