import { Appointment } from "../kernel/appointment.js";
import { NO_TIMER, type Timer } from "../kernel/clock.js";
import type { Linked } from "../kernel/list.js";
import { type Cause, OK, PLAIN } from "../metrics/outcomes.js";
import type { Peer } from "../policies/upstream/types.js";
import { OUTSIDE } from "../scenario/placement.js";
import type { Instance } from "./instance/instance.js";
import type { Task } from "./instance/task.js";
import type { Line } from "./instance/tickets.js";

export const NO_KEY = -1;

function ignore(): void {}

/** The part of a stage that a call needs to find its way back. */
export interface Answerable {
  answer(call: Call): void;
}

/**
 * One call on its way down a chain of stages. Stages that do not fork share the record; each hedge and parallel
 * branch has its own. Only its maker frees it, after it has been answered or abandoned.
 *
 * It is its own timeout, whose action is supplied by whoever sets it: one object fewer to fetch for every request.
 * The engine keeps a fraction in a box beside the record. A field that always comes to hold one starts as one, so that
 * the layout never changes; a field that only some scenarios use starts whole, so that the others carry no box.
 */
export class Call extends Appointment<Call> implements Linked<Call> {
  // What its end reads, however it comes. After a long wait each 64 bytes of the record are one more fetch from memory.
  instance: Instance | null = null;
  /** The server's side of it: a task, or a ticket in a line. */
  task: Task | null = null;
  line: Line | null = null;
  ticket = 0;
  /** The slice of the run in which the call began, where its figures are counted. */
  slice = 0;
  startedMs = 0.5;
  /** Who made it: a client, a task, a probe, or a stage that forks only some calls and must know its own. */
  maker: object | null = null;
  /** A closed-loop user's number, or a message's. */
  tag = 0;
  waitTimer: Timer = NO_TIMER;
  /** The first of the calls forked from this one; the rest follow through `sibling`. */
  child: Call | null = null;

  // The way back. Proxies and instances serve many callers, so it travels with the call.
  /** Where an instance's answer goes. */
  sender: Answerable | null = null;
  /** Where a proxy's answer goes. */
  caller: Answerable | null = null;
  peer: Peer | null = null;
  /** When the balancer placed it. */
  pickedMs = 0;
  /** The peers that a proxy has already tried. */
  tried: Peer[] | null = null;

  // The request.
  /** The random number that every draw for this call is a hash of. */
  id = 0;
  size = 1;
  key = NO_KEY;
  priority = 0;
  idempotent = true;
  /** The caller's zone. */
  zone = OUTSIDE;
  /** 0 for the service's own steps, then its endpoints in order. */
  endpoint = 0;

  // The answer.
  /** What this hop saw. */
  cause: Cause = OK;
  /** Where the trouble began. It is for the reports: no policy reads it. */
  rootCause: Cause = OK;
  status = 0;
  /** Whether an instance sent the answer, as opposed to a proxy or the network. */
  fromInstance = false;
  degraded = PLAIN;
  /** Age of the cached data in the answer; negative if no cache was met. */
  ageMs = -1;

  // A plain request uses nothing from here on, which keeps the rest out of the processor's cache.
  parent: Call | null = null;
  sibling: Call | null = null;
  /** The stage that holds it, if it has not gone further down. */
  waitingAt: object | null = null;
  previous: Call | null = null;
  next: Call | null = null;

  // A retry's notes: the attempts so far, the first one's `id`, and the latest wait.
  tries = 0;
  firstId = 0;
  backoffMs = 0;

  // Notes for the one stage that forks this record, or for its maker.
  attempts = 0;
  noteMs = 0;
  /** When the breaker let it through. */
  admittedMs = 0;
  /** Whether a proxy's attempt got as far as a connection, so that sending it again could repeat its effect. */
  connected = false;
  /** Set while a proxy cache's fetch or waiter goes on after its client has left. */
  deserted = false;

  constructor(serial: number) {
    super(ignore, null, serial);
  }
}
