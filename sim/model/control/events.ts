import { saltOf } from "../../kernel/random.js";
import type { EventSpan } from "../../metrics/run-result.js";
import { startOrderOf } from "../../scenario/graph.js";
import { valueAt } from "../../scenario/paths.js";
import {
  type Change,
  type EventOf,
  isFault,
  isInstanceFault,
  lengthOfMs,
  type ScenarioEvent,
} from "../../scenario/scenario.js";
import type { Run } from "../run.js";
import type { Service } from "../service/service.js";

/** Events come before all else at their instant, except the turn of a slice. */
const EVENT_RANK = 1;

/** Undoes an event. */
type Ending = () => void;

/** Plays a scenario's events. */
export class Events {
  /** Those that have begun. */
  readonly spans: EventSpan[] = [];
  /** The `set` events in force, oldest first, and what they found. */
  private readonly settings: EventOf<"set">[] = [];
  private readonly originals: Change[];
  /** The `scale` events in force, oldest first, each with the count to go back to. */
  private readonly scalings: { service: Service; before: number }[] = [];
  /** Where services come back at one instant, the order of the file must not decide whether one finds its database. */
  private readonly startOrder: Service[];
  private isOver = false;

  constructor(private readonly run: Run) {
    const { events } = run.scenario;
    this.startOrder = startOrderOf(run.scenario).map((name) => run.services.get(name) as Service);
    this.originals = events.flatMap(({ changes }) =>
      changes.map(({ path }) => ({ path, value: valueAt(run.scenario, path) })),
    );
    for (const event of events) if (event.at !== undefined) this.schedule(event.at, () => this.begin(event));
    run.scope.onClose(() => {
      this.isOver = true;
    });
  }

  /** Starts the runbook of an alert that has fired. */
  onAlert(alert: string): void {
    for (const event of this.run.scenario.events) {
      if (event.when === alert) this.schedule(this.run.clock.nowMs + (event.after ?? 0), () => this.begin(event));
    }
  }

  private schedule(atMs: number, action: () => void): void {
    this.run.clock.ranked(EVENT_RANK, atMs, () => {
      if (!this.isOver) action();
    });
  }

  private begin(event: ScenarioEvent): void {
    const fromMs = this.run.clock.nowMs;
    const toMs = fromMs + lengthOfMs(event);
    this.spans.push({
      name: event.label,
      do: event.do,
      fault: isFault(event),
      from_s: fromMs / 1000,
      to_s: toMs === Infinity ? null : toMs / 1000,
    });
    const ending = this.apply(event);
    if (ending !== null && toMs < Infinity) this.schedule(toMs, ending);
  }

  private apply(event: ScenarioEvent): Ending | null {
    const { services, network, scenario, caches } = this.run;
    if (isInstanceFault(event)) {
      const strike = { event, salt: saltOf(`event/${event.name ?? scenario.events.indexOf(event)}`) };
      for (const { fleet } of this.startOrder) fleet.strike(strike);
      return () => {
        for (const { fleet } of this.startOrder) fleet.lift(strike);
      };
    }
    switch (event.do) {
      case "partition": {
        const [one, other] = event.between.map((zone) => scenario.zones.indexOf(zone));
        network.shiftCuts(one, other, 1);
        return () => network.shiftCuts(one, other, -1);
      }
      case "scale":
        return this.scale(services.get(event.service as string) as Service, event.to);
      case "deploy":
        services.get(event.service as string)?.fleet.deploy(event);
        return null;
      case "flush":
        for (const cache of caches)
          if (event.service === undefined || cache.services.includes(event.service)) cache.flush();
        return null;
      case "set":
        this.settings.push(event);
        this.applySettings();
        return () => {
          this.settings.splice(this.settings.indexOf(event), 1);
          this.applySettings();
        };
    }
  }

  private scale(service: Service, to: number): Ending {
    const scaling = { service, before: service.fleet.replicas };
    this.scalings.push(scaling);
    service.fleet.scaleTo(to);
    return () => {
      const at = this.scalings.indexOf(scaling);
      this.scalings.splice(at, 1);
      // A later event stays in force, and takes over the way back.
      const later = this.scalings.slice(at).find((other) => other.service === service);
      if (later) later.before = scaling.before;
      else service.fleet.scaleTo(scaling.before);
    };
  }

  /** Starts from the originals each time, so that overlapping events can end in any order. */
  private applySettings(): void {
    const { scenario, settingsReaders } = this.run;
    for (const { path, value } of [...this.originals, ...this.settings.flatMap(({ changes }) => changes)]) {
      (valueAt(scenario, path.slice(0, -1)) as Record<string, unknown>)[path[path.length - 1]] = value;
    }
    for (const read of settingsReaders) read();
  }
}
