import type { Bound } from "../metrics/measure.js";
import { limitOf } from "../metrics/measure.js";
import { Meter } from "../metrics/meter.js";
import { SuccessLog } from "../metrics/recovery.js";
import { errorBudgetOf, timelyShareOf } from "../scenario/objectives.js";
import { isFault, type Scenario } from "../scenario/scenario.js";
import { every } from "./alarm.js";
import { Client } from "./client/client.js";
import { ClosedLoad } from "./client/closed-load.js";
import { OpenLoad } from "./client/open-load.js";
import { ALERT_PERIOD_MS, Alert } from "./control/alert.js";
import { Events } from "./control/events.js";
import type { Policies } from "./policies.js";
import { Queue } from "./queue/queue.js";
import { Run } from "./run.js";
import { startAutoscaler } from "./service/autoscaler.js";
import { fillPools } from "./service/connections.js";
import { Service } from "./service/service.js";

/** Without a success objective, users count as hurt when more than this share of requests fails. */
const FAILURES_TOLERATED = 0.01;

/** Wires a scenario's parts together, ready for the clock to run. */
export class World {
  readonly run: Run;
  readonly clients: Client[];
  readonly events: Events;
  readonly alerts: Map<string, Alert>;
  /** By objective: the exact count that a latency objective is judged on. */
  readonly bounds: (Bound | null)[];

  constructor(written: Scenario, seed: number, policies: Policies, keepsSeries: boolean) {
    const scenario = written.events.some((event) => event.do === "set") ? structuredClone(written) : written;
    const run = new Run(scenario, seed, policies, keepsSeries);
    this.run = run;
    // Clients' figures come first in the results.
    for (const name of Object.keys(scenario.clients)) run.books.meter(name);
    for (const name of Object.keys(scenario.services)) run.services.set(name, new Service(run, name));
    for (const name of Object.keys(scenario.queues)) run.queues.set(name, new Queue(run, name));
    this.startServices();
    this.clients = Object.keys(scenario.clients).map((name) => new Client(run, name));
    for (const client of this.clients) client.config.rate ? new OpenLoad(client) : new ClosedLoad(client);
    this.events = new Events(run);
    this.alerts = new Map(Object.entries(scenario.alerts).map(([name, rule]) => [name, new Alert(run, rule)]));
    if (this.alerts.size > 0) this.watchAlerts();
    if (this.alerts.size > 0 || scenario.events.some(isFault)) this.logSuccesses();
    this.bounds = scenario.slo.map((rule) => {
      const percentile =
        timelyShareOf(rule) === null
          ? undefined
          : run.books.accounts.get(rule.subject)?.figures.percentiles.get(rule.metric);
      return percentile?.measure.bound(limitOf(rule.value, rule.operator === "<=")) ?? null;
    });
  }

  private startServices(): void {
    const services = [...this.run.services.values()];
    for (const { fleet } of services) fleet.begin();
    // Pools can connect only once their servers are up.
    fillPools(services);
    for (const service of services) if (service.config.autoscale) startAutoscaler(service, service.config.autoscale);
  }

  private watchAlerts(): void {
    const { clock, books, scenario, scope } = this.run;
    const ticker = every(clock, ALERT_PERIOD_MS, ALERT_PERIOD_MS, () => {
      if (clock.nowMs + ALERT_PERIOD_MS >= scenario.duration) ticker.cancel();
      for (const refresh of books.beforeEdge) refresh();
      for (const [name, alert] of this.alerts) if (alert.check()) this.events.onAlert(name);
    });
    scope.onClose(() => ticker.cancel());
  }

  private logSuccesses(): void {
    const { scenario, books } = this.run;
    for (const [subject, { figures }] of books.accounts) {
      if (!(figures instanceof Meter)) continue;
      const timely = scenario.slo.flatMap((rule) => {
        const share = rule.subject === subject && this.alerts.size > 0 ? timelyShareOf(rule) : null;
        return share === null
          ? []
          : [{ limitMs: limitOf(rule.value, rule.operator === "<="), allowedShare: 1 - share }];
      });
      const succeeds = { limitMs: Infinity, allowedShare: errorBudgetOf(scenario, subject) || FAILURES_TOLERATED };
      figures.log = new SuccessLog(scenario.duration, [succeeds, ...timely]);
    }
  }
}
