import type { Clock } from "../../kernel/clock.js";
import { Sampler } from "../../kernel/distribution.js";
import { draw, nthId, saltOf } from "../../kernel/random.js";
import { Measure } from "../../metrics/measure.js";
import { OK } from "../../metrics/outcomes.js";
import {
  CONSUMED,
  DEAD_LETTERED,
  DELIVERED,
  DEPTH,
  DROPPED,
  DUPLICATES,
  EXPIRED,
  OLDEST_AGE_MS,
  PUBLISHED,
  QUEUE_LAYOUT,
  QueueFigures,
  SETTLED,
} from "../../metrics/queue-figures.js";
import { Ledger, Tally } from "../../metrics/tally.js";
import { targetOf } from "../../scenario/graph.js";
import type { QueueConfig } from "../../scenario/schema/document.js";
import { Alarm } from "../alarm.js";
import type { Answerable, Call } from "../call.js";
import type { Instance } from "../instance/instance.js";
import type { Run } from "../run.js";
import type { Service } from "../service/service.js";
import { Backlog } from "./backlog.js";
import type { Consumers } from "./consumers.js";
import { DrainWatch } from "./drain-watch.js";
import { DELIVERIES, Messages } from "./messages.js";

const DELIVERY_SALT = saltOf("delivery");
const BACKOFF_SALT = saltOf("redelivery");
/** A message comes again at least this long after its last delivery began. */
const REDELIVERY_GAP_MS = 1;
/** In a delivery's `attempts`: its acknowledgement is overdue and no longer counts. */
const OVERDUE = 1;

/** A message queue. Every message ends once: consumed, expired, dropped or dead-lettered. */
export class Queue implements Answerable {
  readonly endpoint: number;
  readonly drainWatch: DrainWatch;
  readonly messages: Messages;
  private readonly clock: Clock;
  private readonly config: QueueConfig;
  private readonly backlog: Backlog;
  private readonly consumers: Consumers;
  private readonly seatIndex: number;
  private readonly tally: Tally;
  private readonly latency: Measure;
  private readonly backoff: Sampler;
  private readonly ackMs: number;
  private readonly ttlMs: number;
  private readonly expiry: Alarm;
  private expiryMs = Infinity;
  private depthMax = Infinity;

  constructor(
    private readonly run: Run,
    readonly name: string,
  ) {
    const { clock, books, scenario, scope } = run;
    const config = scenario.queues[name];
    const target = targetOf(scenario, config.consumer);
    const service = run.services.get(target.name) as Service;
    this.clock = clock;
    this.config = config;
    this.endpoint = service.calls.indexOf(config.consumer);
    this.consumers = service.consumers;
    this.seatIndex = this.consumers.feedFrom(this);
    this.messages = new Messages(run.entryCounter(scope, name));
    this.backlog = new Backlog(this.messages, config.order);
    this.backoff = new Sampler(config.backoff);
    this.ackMs = config.ack_timeout ?? Infinity;
    this.ttlMs = config.ttl ?? Infinity;
    this.expiry = new Alarm(clock, () => this.expire());
    this.drainWatch = new DrainWatch(clock, scenario.warmup, scenario.duration);
    this.tally = new Tally(QUEUE_LAYOUT, clock);
    this.latency = new Measure(books.slices, books.keepsSeries);
    const ledger = new Ledger(QUEUE_LAYOUT, books.slices, true);
    ledger.tallies.push(this.tally);
    books.open(name, "queue", new QueueFigures(ledger, this.latency), ledger);
    books.beforeEdge.push(() => (this.consumers.areWaking ? this.noteAge() : this.noteLevels()));
    scope.readSettings(() => {
      this.depthMax = config.limit ?? Infinity;
    });
  }

  get depth(): number {
    return this.backlog.depth;
  }

  /** False if the queue is full. */
  publish(call: Call): boolean {
    this.tally.count(PUBLISHED);
    if (this.backlog.depth >= this.depthMax) {
      this.tally.count(DROPPED);
      return false;
    }
    const message = this.messages.add(call, this.clock.nowMs);
    this.backlog.push(message);
    this.onWaiting(message);
    return true;
  }

  /** Hands over the next message. False if it did not get a worker there. */
  deliverTo(instance: Instance): boolean {
    const { messages } = this;
    this.noteAge();
    const message = this.backlog.takeNext();
    const deliveries = messages.get(message, DELIVERIES);
    messages.set(message, DELIVERIES, deliveries + 1);
    messages.hold(message);
    this.tally.count(DELIVERED);
    const request = messages.requestOf(message);
    const call = this.run.calls.make(this, nthId(request.id, DELIVERY_SALT, deliveries), request, instance.zone);
    call.tag = message;
    call.attempts = 0;
    call.startedMs = this.clock.nowMs;
    call.endpoint = this.endpoint;
    call.instance = instance;
    call.sender = this;
    if (this.ackMs < Infinity) {
      call.action = this.onOverdue;
      this.clock.set(call, this.clock.nowMs + this.ackMs);
    }
    instance.take(call);
    return call.task !== null;
  }

  answer(call: Call): void {
    const message = call.tag;
    this.clock.unset(call);
    if (call.cause === OK && this.messages.markProcessed(message)) this.tally.count(DUPLICATES);
    if (call.attempts !== OVERDUE) this.settle(call, call.cause === OK);
    if (call.cause !== OK && call.startedMs === this.clock.nowMs) call.instance?.seats[this.seatIndex].rest(this.clock);
    this.messages.letGo(message);
    this.run.calls.free(call);
  }

  /** Called once those who could take a message have: one that a free worker takes at once never counts as waiting. */
  noteLevels(): void {
    this.tally.gauge(DEPTH, this.backlog.depth);
    this.drainWatch.note(this.backlog.depth);
    this.noteAge();
  }

  /** Gives up every message and delivery, for the audit of a finished run. */
  clear(): void {
    for (const call of this.run.calls.records.all.filter(({ maker }) => maker === this)) {
      call.instance?.withdraw(call);
      if (call.attempts !== OVERDUE) this.messages.letGo(call.tag);
      this.clock.unset(call);
      this.messages.letGo(call.tag);
      this.run.calls.free(call);
    }
    while (this.backlog.depth > 0) this.messages.letGo(this.backlog.takeOldest());
    this.noteLevels();
  }

  private settle(call: Call, acknowledged: boolean): void {
    const { messages, clock } = this;
    const message = call.tag;
    this.tally.count(SETTLED);
    if (acknowledged) {
      this.latency.add(this.run.books.slices.current, clock.nowMs - messages.publishedMs(message));
      this.end(message, CONSUMED);
    } else if (messages.get(message, DELIVERIES) >= (this.config.max_deliveries ?? Infinity))
      this.end(message, DEAD_LETTERED);
    else {
      const backoffMs = this.backoff.sample(draw(call.id, BACKOFF_SALT));
      clock.at(Math.max(clock.nowMs + backoffMs, call.startedMs + REDELIVERY_GAP_MS), this.comeBack, message);
    }
  }

  private readonly onOverdue = (call: Call): void => {
    call.attempts = OVERDUE;
    this.settle(call, false);
  };

  private readonly comeBack = (message: number): void => {
    if (this.messages.publishedMs(message) + this.ttlMs <= this.clock.nowMs) this.end(message, EXPIRED);
    else {
      this.backlog.pushBack(message);
      this.onWaiting(message);
    }
  };

  private onWaiting(message: number): void {
    this.consumers.wake();
    if (this.messages.publishedMs(message) + this.ttlMs < this.expiryMs) this.watchExpiry();
  }

  /** The alarm is left alone when its message is delivered, so it may find nothing to do. */
  private watchExpiry(): void {
    this.expiryMs = this.backlog.oldestMs() + this.ttlMs;
    if (this.expiryMs < Infinity) this.expiry.setAfter(this.expiryMs - this.clock.nowMs);
  }

  private expire(): void {
    const dueMs = Math.max(this.expiryMs, this.clock.nowMs);
    this.noteAge();
    while (this.backlog.oldestMs() + this.ttlMs <= dueMs) this.end(this.backlog.takeOldest(), EXPIRED);
    this.noteLevels();
    this.watchExpiry();
  }

  private end(message: number, column: number): void {
    this.tally.count(column);
    this.messages.letGo(message);
  }

  private noteAge(): void {
    this.tally.gauge(OLDEST_AGE_MS, Math.min(Math.max(0, this.clock.nowMs - this.backlog.oldestMs()), this.ttlMs));
  }
}
