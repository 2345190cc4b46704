import { Clock } from "../kernel/clock.js";
import { LimitError } from "../kernel/errors.js";
import { type Stream, stream } from "../kernel/random.js";
import { Records } from "../kernel/records.js";
import { phaseMsOf, WallClock } from "../kernel/wall-clock.js";
import { OUTSIDE } from "../scenario/placement.js";
import type { Scenario } from "../scenario/scenario.js";
import { formatTime } from "../scenario/units.js";
import { Books } from "./books.js";
import { Calls } from "./calls.js";
import { Running } from "./instance/running.js";
import { Task } from "./instance/task.js";
import { Tickets } from "./instance/tickets.js";
import { Network } from "./network.js";
import type { Policies } from "./policies.js";
import type { Queue } from "./queue/queue.js";
import { Scope } from "./scope.js";
import type { Service } from "./service/service.js";

/** A cache, as a `flush` event finds it. */
export interface Flushable {
  /** The service whose answers it holds, and the one in whose process it lives. */
  readonly services: readonly string[];
  flush(): void;
}

/** What all the parts of one run share. */
export class Run {
  readonly clock: Clock;
  readonly wall: WallClock;
  readonly calls: Calls;
  readonly tasks: Records<Task>;
  readonly tickets: Tickets;
  readonly running: Running;
  readonly books: Books;
  readonly network: Network;
  readonly services = new Map<string, Service>();
  readonly queues = new Map<string, Queue>();
  readonly caches = new Set<Flushable>();
  readonly settingsReaders = new Set<() => void>();
  /** For what lasts as long as the run. */
  readonly scope: Scope;
  private entries = 0;
  private retries = 0;

  /** `set` events change `scenario` in place. */
  constructor(
    readonly scenario: Scenario,
    readonly seed: number,
    readonly policies: Policies,
    keepsSeries: boolean,
  ) {
    this.clock = new Clock(scenario.limits.events_per_instant, () =>
      this.exceed("events_per_instant", "events at one instant", this.busiest()),
    );
    this.wall = new WallClock(phaseMsOf(seed));
    this.calls = new Calls(() => this.checkRecords());
    this.tasks = new Records((serial) => {
      this.checkRecords();
      return new Task(serial);
    });
    this.tickets = new Tickets(() => this.checkRecords());
    this.running = new Running(this.tasks);
    this.books = new Books(scenario, this.clock, keepsSeries);
    this.network = new Network(scenario);
    this.scope = new Scope(this, "", OUTSIDE);
  }

  stream(name: string): Stream {
    return stream(this.seed, name);
  }

  /** Gives a function that counts one more key or message for `component`, until `scope` ends. */
  entryCounter(scope: Scope, component: string): () => void {
    let own = 0;
    scope.onClose(() => {
      this.entries -= own;
    });
    return () => {
      own++;
      if (++this.entries > this.scenario.limits.entries)
        this.exceed("entries", "messages and keys held at once", component);
    };
  }

  /** The check before a run cannot know how many calls will fail. */
  countRetry(component: string): void {
    if (++this.retries > this.scenario.limits.requests) this.exceed("requests", "retries", component);
  }

  private checkRecords(): void {
    const made = this.calls.records.all.length + this.tasks.all.length + this.tickets.made;
    if (made < this.scenario.limits.records) return;
    this.exceed("records", "calls and tasks alive at once", this.busiest());
  }

  /** The component that holds the most records. */
  private busiest(): string {
    const counts = new Map<string, number>();
    const add = (name: string, count: number): void => {
      if (count > 0) counts.set(name, (counts.get(name) ?? 0) + count);
    };
    const names = [
      ...this.tasks.all.map((task) => task.process?.scope.name),
      ...this.calls.records.all.map(({ maker }) =>
        maker instanceof Task ? maker.process?.scope.name : (maker as { name?: string } | null)?.name,
      ),
    ];
    for (const name of names) if (name !== undefined) add(name, 1);
    for (const [name, { members }] of this.services)
      for (const { serving } of members) add(name, serving?.admission.ticketCount ?? 0);
    return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? this.scenario.name;
  }

  private exceed(limit: keyof Scenario["limits"], what: string, component: string): never {
    const most = this.scenario.limits[limit].toLocaleString("en-US");
    throw new LimitError(
      `At ${formatTime(this.clock.nowMs)}, "${component}" took the run past ${most} ${what}. ` +
        `Look for a fan-out, a retry or a backlog that nothing bounds. If you mean it, raise \`limits.${limit}\`.`,
    );
  }
}
