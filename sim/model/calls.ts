import { NO_TIMER } from "../kernel/clock.js";
import { assert } from "../kernel/errors.js";
import { Records } from "../kernel/records.js";
import { type Cause, OK, PLAIN } from "../metrics/outcomes.js";
import { Call } from "./call.js";

/** What a call inherits from the request that it serves. */
export interface Request {
  readonly size: number;
  readonly key: number;
  readonly priority: number;
  readonly idempotent: boolean;
}

export interface NumberedRequest extends Request {
  /** The random number that every draw for it is a hash of. */
  readonly id: number;
}

/** The run's call records. */
export class Calls {
  readonly records: Records<Call>;

  constructor(onGrow: () => void) {
    this.records = new Records((serial) => {
      onGrow();
      return new Call(serial);
    });
  }

  make(maker: object | null, id: number, request: Request, zone: number): Call {
    const call = this.records.take();
    call.maker = maker;
    call.id = id;
    call.size = request.size;
    call.key = request.key;
    call.priority = request.priority;
    call.idempotent = request.idempotent;
    call.zone = zone;
    return call;
  }

  /** A copy of `parent` for one attempt or branch, which becomes its first child. */
  fork(parent: Call, id: number, maker: object | null = null): Call {
    const child = this.make(maker, id, parent, parent.zone);
    child.endpoint = parent.endpoint;
    child.slice = parent.slice;
    child.instance = parent.instance;
    child.parent = parent;
    child.sibling = parent.child;
    parent.child = child;
    return child;
  }

  /** Frees an answered child, whose answer becomes its parent's. */
  join(child: Call): Call {
    const parent = child.parent as Call;
    parent.cause = child.cause;
    parent.rootCause = child.rootCause;
    parent.status = child.status;
    parent.fromInstance = child.fromInstance;
    parent.degraded = child.degraded;
    parent.ageMs = child.ageMs;
    this.drop(child);
    return parent;
  }

  /** Frees a child, with or without a parent. */
  drop(child: Call): void {
    if (child.parent !== null) orphan(child);
    this.free(child);
  }

  free(call: Call): void {
    assert(
      call.child === null && call.task === null && call.line === null && call.waitTimer === NO_TIMER && !call.isSet,
      "a call is freed only when nothing holds it",
    );
    call.maker = null;
    call.tried = null;
    this.records.free(call);
  }
}

/** Cuts a child loose: its parent no longer waits for it. */
export function orphan(child: Call): void {
  const parent = child.parent as Call;
  if (parent.child === child) parent.child = child.sibling;
  else {
    let before = parent.child as Call;
    while (before.sibling !== child) before = before.sibling as Call;
    before.sibling = child.sibling;
  }
  child.parent = null;
}

/** A failure that arose at this hop. */
export function setFailure(call: Call, cause: Cause, status: number): void {
  setSuccess(call, PLAIN, NO_AGE);
  call.cause = cause;
  call.rootCause = cause;
  call.status = status;
}

export function setSuccess(call: Call, degraded: number, ageMs: number): void {
  call.cause = OK;
  call.rootCause = OK;
  call.status = SUCCESS;
  call.fromInstance = false;
  call.degraded = degraded;
  call.ageMs = ageMs;
}

/** The age of an answer that met no cache. */
export const NO_AGE = -1;

export const SUCCESS = 200;
// The statuses that a proxy gives for what it could not get an answer to, and a server for what it turns away.
export const BAD_GATEWAY = 502;
export const UNAVAILABLE = 503;
export const GATEWAY_TIMEOUT = 504;
/** A failure on the caller's own side. */
export const NO_STATUS = 0;
