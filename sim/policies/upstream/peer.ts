import { NO_TIMER, type Timer } from "../../kernel/clock.js";
import type { Host, Peer } from "./types.js";

export const FULL_RAMP = 100;

// Reasons for which a peer is out of service, as bits.
export const LOCKED_OUT = 1;
export const UNHEALTHY = 2;
export const OUTLIER = 4;
/** Its one trial request after a lockout is under way. */
export const ON_TRIAL = 8;
/** It has yet to pass a mandatory check. */
export const CHECKING = 16;
/** The reasons that are reported as an ejection. */
export const EJECTED = LOCKED_OUT | UNHEALTHY | OUTLIER;

/** All that a proxy keeps on a peer. Users' balancers see only the `Peer` part. */
export class PeerState implements Peer {
  conns = 0;
  eligible = false;
  rampPercent = FULL_RAMP;
  listed = false;
  removed = false;
  fails = 0;
  // The host's, copied so that an attempt need not fetch it.
  readonly index: number;
  readonly weight: number;
  readonly maxConns: number;
  readonly backup: boolean;
  /** Lowered by failures, and raised by one at each round robin step. */
  effectiveWeight: number;
  /** Tried by the request that is being placed. */
  withheld = false;
  /** The reasons for which it is out of service; 0 if there is none. */
  out = 0;
  /** NGINX's `checked`: the second of its latest failure, or of its first pick after a quiet `fail_timeout`. */
  checkedSecond = 0;
  /** NGINX's `accessed`: the second of its latest failure. */
  failedSecond = 0;
  lockTimer: Timer = NO_TIMER;

  /** Of two peers that tie, the one with the lower `order` is picked. */
  constructor(
    readonly host: Host,
    readonly order: number,
  ) {
    this.index = host.index;
    this.weight = host.weight;
    this.maxConns = host.maxConns;
    this.backup = host.backup;
    this.effectiveWeight = host.weight;
  }
}

/** What the checks may do to the peers of an upstream. */
export interface Roster {
  /** Listed peers of both tiers. */
  readonly size: number;
  /** NGINX's single-server group: one primary and no backup. */
  readonly single: boolean;
  /** Replaces the reasons in `mask` with `reasons`. */
  setOut(peer: PeerState, mask: number, reasons: number): void;
  /** Tells the balancers that its weight has changed. */
  reweigh(peer: PeerState): void;
}
