import { parse } from "yaml";
import { scenarioFromObject } from "../../input/scenario-file.js";

/** Ten workers with nowhere to wait, offered five erlangs at `load: 1`. */
export const LOSS = `
name: loss
duration: 20s
runs: 2
clients:
  users: { call: api, rate: 50/s }
services:
  api: { workers: 10, queue: { limit: 0 }, time: { exponential: 100ms } }
slo: [users.success_rate >= 90%]
`;

/** Nothing here is random: one worker of 100 ms is offered a request every 200 ms. */
export const EXACT = `
name: exact
duration: 20s
runs: 2
clients:
  users: { call: api, rate: 5/s, arrivals: even }
services:
  api: { workers: 1, queue: { limit: 0 }, time: 100ms, cost: 180 }
slo: [users.failed == 0]
`;

export const loaded = (yaml, more = {}) => scenarioFromObject({ ...parse(yaml), ...more });
