import { resultOf } from "../../sim/model/results.js";
import { World } from "../../sim/model/world.js";

const HOUR_MS = 3_600_000;

/** Does a run, then ends all that is still open by the ordinary ways, and lists whatever is left held. */
export function auditedRun(scenario, seed, keepsSeries = true) {
  const world = new World(scenario, seed, {}, keepsSeries);
  const { run } = world;
  run.clock.run();
  const result = resultOf(world);

  const peers = [...run.services.values()].flatMap(({ proxies }) =>
    [...proxies].flatMap(({ members }) => [...members.values()].map(({ peer }) => peer)),
  );
  for (const client of world.clients) client.clear();
  for (const { fleet } of run.services.values()) fleet.close();
  for (const queue of run.queues.values()) queue.clear();
  run.scope.close();
  run.clock.at(run.clock.nowMs + HOUR_MS, () => run.clock.stop(), null);
  run.clock.run();
  for (const queue of run.queues.values()) queue.clear();

  const held = {
    calls: run.calls.records.inUse,
    tasks: run.tasks.inUse,
    tickets: run.tickets.inUse,
    "open calls": run.books.count,
    timers: Number(run.clock.first().dueMs < Infinity),
    connections: peers.reduce((sum, { conns }) => sum + Math.abs(conns), 0),
  };
  for (const [name, queue] of run.queues) held[`messages of ${name}`] = queue.messages.inUse;
  for (const [subject, { ledger }] of run.books.accounts) {
    for (const tally of ledger.tallies) {
      for (let column = 0; column < tally.layout.width; column++)
        held[`${subject} gauge ${column}`] ||= tally.level(column);
    }
  }
  return { result, leftOver: Object.entries(held).filter(([, amount]) => amount !== 0) };
}
