import { type Clock, NO_TIMER } from "../../kernel/clock.js";
import { QUEUE_FULL, QUEUE_TIMEOUT, RATE_LIMITED, SHED } from "../../metrics/outcomes.js";
import { BUSY, UNLIMITED, WAITING } from "../../metrics/server-figures.js";
import type { Tally } from "../../metrics/tally.js";
import { type RateLimiter, REJECT } from "../../policies/rate-limit.js";
import type { Endpoint, ServiceConfig } from "../../scenario/schema/service.js";
import type { Call } from "../call.js";
import { type NumberedRequest, UNAVAILABLE } from "../calls.js";
import { limiterIn } from "../proxy/rate-limit.js";
import { Door, type ShedRule } from "./door.js";
import { Gate, NO_LIMIT } from "./gate.js";
import { Lobby } from "./lobby.js";
import type { Process } from "./process.js";
import type { Program } from "./program.js";
import { type Line, TIMER, type Tickets } from "./tickets.js";

/** Takes a process's requests from their arrival to a worker: shedding, rate limits, bulkheads and the lines. */
export class Admission {
  /** By endpoint. */
  readonly doors: Door[];
  /** Requests that are in a line or unread. */
  waiting = 0;
  private readonly gate: Gate;
  private readonly gates: Gate[];
  /** Accepted by a deadlocked process, and going nowhere. */
  private readonly hung: Lobby;
  /** Accepted by a paused process, which has not looked at them yet. */
  private readonly unread: Lobby;
  /** Held back by a rate limit. */
  private readonly held: Lobby;
  private readonly clock: Clock;
  private readonly tickets: Tickets;
  private readonly tally: Tally;
  private isShut = false;

  constructor(
    private readonly process: Process,
    private readonly config: ServiceConfig,
    program: Program,
  ) {
    const { scope } = process;
    this.clock = scope.run.clock;
    this.tickets = scope.run.tickets;
    this.tally = process.tally;
    const newGate = (): Gate => new Gate(process, config.queue, (ticket, gate) => this.expire(ticket, gate));
    const limitersOf = ({ rate_limit }: Endpoint): RateLimiter[] =>
      rate_limit ? [limiterIn(scope, rate_limit, scope.name)] : [];
    const { endpoints } = program;
    const shared = limitersOf(config);
    this.gate = newGate();
    this.hung = new Lobby(process);
    this.unread = new Lobby(process);
    this.held = new Lobby(process);
    this.doors = [
      new Door(0, endpoints[0], this.gate, null, shared, false),
      ...Object.values(config.endpoints ?? {}).map((work, index) => {
        return new Door(index + 1, endpoints[index + 1], this.gate, newGate(), [...shared, ...limitersOf(work)], false);
      }),
      new Door(endpoints.length - 1, endpoints.at(-1) ?? null, config.health?.steps ? this.gate : null, null, [], true),
    ];
    this.gates = [this.gate, ...this.doors.flatMap(({ bulkhead }) => bulkhead ?? [])];
  }

  /** The workers that `busy` is a share of: the process's, or else those of its bulkheads. */
  get workers(): number {
    const limited = this.gate.workers < NO_LIMIT ? [this.gate] : this.gates.filter(({ workers }) => workers < NO_LIMIT);
    return limited.reduce((sum, { workers }) => sum + workers, 0);
  }

  readSettings(): void {
    const { config } = this;
    const works = [config, ...Object.values(config.endpoints ?? {})];
    const rulesOf = (work: Endpoint, gate: Gate): ShedRule[] =>
      (work.shed ?? []).map((rule) => ({ below: rule.priority_below, busyAbove: rule.when_busy_above, gate }));
    for (const [index, work] of works.entries()) {
      const door = this.doors[index];
      const gate = this.gates[index];
      gate.workers = work.workers ?? NO_LIMIT;
      gate.waitingMax = config.queue?.limit ?? NO_LIMIT;
      door.shedRules = [
        ...rulesOf(config, this.gate),
        ...(index === 0 ? [] : rulesOf(work, work.workers ? gate : this.gate)),
      ];
      door.isGuarded = door.shedRules.length + door.limiters.length > 0;
    }
    for (const door of this.doors) {
      door.column =
        Math.min(door.gate?.workers ?? NO_LIMIT, door.bulkhead?.workers ?? NO_LIMIT) < NO_LIMIT ? BUSY : UNLIMITED;
    }
  }

  /** `caller` is null if it left while the request waited. */
  admit(request: NumberedRequest, caller: Call | null, door: Door): void {
    if (!door.isGuarded) this.enter(request, caller, door);
    else if (door.sheds(request.priority)) this.process.turnAway(caller, door, SHED, UNAVAILABLE);
    else {
      const holdMs = door.limit(request.key, this.clock.nowMs);
      if (holdMs === 0) this.enter(request, caller, door);
      else if (holdMs === REJECT) this.process.turnAway(caller, door, RATE_LIMITED, door.refusalStatus);
      else {
        const ticket = this.tickets.issue(request, caller, door.endpoint, this.held);
        this.held.join(ticket, this.clock.after(holdMs, this.endHold, ticket));
      }
    }
  }

  /** The process is paused or hung. */
  setAside(call: Call, isHung: boolean): void {
    const lobby = isHung ? this.hung : this.unread;
    lobby.join(this.tickets.issue(call, call, call.endpoint, lobby));
    if (!isHung) this.shiftWaiting(1);
  }

  /** The caller of a request that waits in `line` has left. */
  disconnect(call: Call, line: Line): void {
    const { ticket } = call;
    this.tickets.desert(call);
    if (!this.process.cancelsWork && line !== this.hung) return;
    const door = this.doorOf(ticket);
    this.takeOut(ticket, line);
    this.giveUpPlace(door, line);
  }

  /** A request has given up its worker. */
  release({ bulkhead }: Door, gate: Gate): void {
    gate.inUse--;
    // Both go back before either is served: the next request may kill the process, which must then hold nothing.
    if (bulkhead !== null) bulkhead.inUse--;
    if (gate.size > 0) this.serve(gate);
    if (bulkhead !== null) this.serve(bulkhead);
  }

  /** While it is shut, as in a pause, nobody moves up. */
  setOpen(isOpen: boolean): void {
    this.isShut = !isOpen;
    for (const gate of this.gates) this.serve(gate);
    while (this.unread.size > 0 && !this.isShut) {
      const ticket = this.unread.first;
      const door = this.doorOf(ticket);
      this.admit(this.tickets.requestOf(ticket), this.takeOut(ticket, this.unread), door);
    }
  }

  /** Hands over every request that has no worker yet. It must be shut. */
  clear(lose: (caller: Call | null, door: Door) => void): void {
    for (const line of this.lines) {
      while (line.size > 0) {
        const door = this.doorOf(line.first);
        lose(this.takeOut(line.first, line), door);
        this.giveUpPlace(door, line);
      }
    }
  }

  /** Whether it holds a request that could still be served. */
  get hasWork(): boolean {
    return this.waiting > 0 || this.held.size > 0;
  }

  get ticketCount(): number {
    return this.lines.reduce((sum, { size }) => sum + size, 0);
  }

  get slotsInUse(): number {
    return this.gates.reduce((sum, { inUse }) => sum + inUse, 0);
  }

  private get lines(): (Lobby | Gate)[] {
    return [this.hung, this.unread, this.held, ...this.gates];
  }

  private enter(request: NumberedRequest, caller: Call | null, door: Door): void {
    const gate = door.bulkhead ?? door.gate;
    if (gate === null) this.process.begin(request, caller, door);
    else this.pass(request, caller, door, gate);
  }

  private pass(request: NumberedRequest, caller: Call | null, door: Door, gate: Gate): void {
    if (gate.hasRoom && !this.isShut) this.grant(request, caller, door, gate);
    else if (!gate.isFull) {
      gate.join(this.tickets.issue(request, caller, door.endpoint, gate));
      this.shiftWaiting(1);
    } else {
      // Whoever granted the slot just now is serving the bulkhead's line already.
      if (door.bulkhead !== null && gate === this.gate) door.bulkhead.inUse--;
      this.process.turnAway(caller, door, QUEUE_FULL, UNAVAILABLE);
    }
  }

  private grant(request: NumberedRequest, caller: Call | null, door: Door, gate: Gate): void {
    gate.inUse++;
    if (gate === this.gate) this.process.begin(request, caller, door);
    else this.pass(request, caller, door, this.gate);
  }

  private serve(gate: Gate): void {
    while (gate.size > 0 && gate.hasRoom && !this.isShut) {
      const ticket = gate.head();
      const door = this.doorOf(ticket);
      this.grant(this.tickets.requestOf(ticket), this.takeOut(ticket, gate), door, gate);
    }
  }

  private doorOf(ticket: number): Door {
    return this.doors[this.tickets.endpointOf(ticket)];
  }

  /** Frees the ticket, and returns the call that still waits for it. */
  private takeOut(ticket: number, line: Line): Call | null {
    if (line !== this.hung && line !== this.held) this.shiftWaiting(-1);
    line.leave(ticket);
    return this.tickets.redeem(ticket);
  }

  /** A request in the process's own line is past its bulkhead, and holds a slot there. */
  private giveUpPlace({ bulkhead }: Door, line: Line): void {
    if (bulkhead === null || line !== this.gate) return;
    bulkhead.inUse--;
    this.serve(bulkhead);
  }

  private shiftWaiting(by: number): void {
    this.waiting += by;
    this.tally.gauge(WAITING, this.waiting);
  }

  private expire(ticket: number, gate: Gate): void {
    const door = this.doorOf(ticket);
    this.process.turnAway(this.takeOut(ticket, gate), door, QUEUE_TIMEOUT, UNAVAILABLE);
    this.giveUpPlace(door, gate);
  }

  private readonly endHold = (ticket: number): void => {
    this.tickets.set(ticket, TIMER, NO_TIMER);
    const door = this.doorOf(ticket);
    this.enter(this.tickets.requestOf(ticket), this.takeOut(ticket, this.held), door);
  };
}
