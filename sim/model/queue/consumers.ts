import type { Clock } from "../../kernel/clock.js";
import { type Linked, List } from "../../kernel/list.js";
import { Alarm } from "../alarm.js";
import type { Instance } from "../instance/instance.js";
import type { Run } from "../run.js";
import type { Queue } from "./queue.js";

/** After a delivery that got it nowhere, an instance pulls no more for this long, or a backlog could spin through it at one instant. */
const REST_MS = 1;

/** One instance's place among those that pull from one queue. */
export class Seat implements Linked<Seat> {
  previous: Seat | null = null;
  next: Seat | null = null;
  isWaiting = false;
  isResting = false;

  constructor(
    readonly instance: Instance,
    private readonly feed: Feed,
    private readonly consumers: Consumers,
  ) {}

  /** The instance may have a free worker. */
  offer(): void {
    if (!this.isWaiting) this.feed.idle.push(this);
    this.isWaiting = true;
    if (this.feed.queue.depth > 0) this.consumers.wake();
  }

  /** A consumer pulls for itself, so being out of a proxy's rotation does not stop it. */
  get canPull(): boolean {
    const { serving, faults, isRetiring } = this.instance;
    return (
      serving !== null &&
      !faults.ignoresRequests &&
      !isRetiring &&
      !this.isResting &&
      serving.admission.doors[this.feed.queue.endpoint].hasRoom
    );
  }

  rest(clock: Clock): void {
    if (!this.isResting) clock.inLane(clock.lane(REST_MS), endRest, this);
    this.isResting = true;
  }
}

function endRest(seat: Seat): void {
  seat.isResting = false;
  seat.offer();
}

interface Feed {
  readonly queue: Queue;
  /** Those that may have a free worker, in the order that they came by it. */
  readonly idle: List<Seat>;
}

/** Brings a service's free workers and the messages of its queues together. The queues take turns. */
export class Consumers {
  private readonly feeds: Feed[] = [];
  private turn = 0;
  private readonly pump: Alarm;

  constructor(private readonly run: Run) {
    this.pump = new Alarm(run.clock, () => this.deliverAll());
  }

  get backlog(): number {
    return this.feeds.reduce((sum, { queue }) => sum + queue.depth, 0);
  }

  get hasQueues(): boolean {
    return this.feeds.length > 0;
  }

  /** Whether messages are yet to be handed out at this instant. */
  get areWaking(): boolean {
    return this.pump.isSet;
  }

  /** Every queue is added before any instance is. Returns the queue's place in each instance's `seats`. */
  feedFrom(queue: Queue): number {
    return this.feeds.push({ queue, idle: new List() }) - 1;
  }

  seat(instance: Instance): void {
    for (const feed of this.feeds) instance.seats.push(new Seat(instance, feed, this));
  }

  wake(): void {
    this.pump.setSoon();
  }

  private deliverAll(): void {
    const { feeds } = this;
    for (let fruitless = 0; fruitless < feeds.length;) {
      const feed = feeds[this.turn];
      this.turn = this.turn + 1 === feeds.length ? 0 : this.turn + 1;
      fruitless = this.deliverOne(feed) ? 0 : fruitless + 1;
    }
    for (const { queue } of feeds) queue.noteLevels();
  }

  private deliverOne({ queue, idle }: Feed): boolean {
    for (let seat = idle.first; seat !== null && queue.depth > 0; seat = idle.first) {
      idle.remove(seat);
      seat.isWaiting = seat.canPull;
      if (!seat.isWaiting) continue;
      idle.push(seat);
      if (!queue.deliverTo(seat.instance)) seat.rest(this.run.clock);
      return true;
    }
    return false;
  }
}
