import type { Attempt, Peer, Verdict } from "../upstream/types.js";

/**
 * Chooses among the peers of one pool. Checks, `max_conns`, backups and retries are settled before it is asked: they
 * show in each peer's `eligible`. It must draw on nothing but its arguments and its pool, or runs will not repeat.
 */
export interface Balancer<P extends Peer = Peer> {
  /** Returns an eligible peer of the pool. It is called only when there is one. */
  pick(attempt: Attempt): P;
  /** The peer became eligible or ceased to be, or is eligible and its weight changed. */
  changed?(peer: P): void;
  /** An attempt was sent to the peer; `conns` counts it already. */
  opened?(peer: P): void;
  /** An attempt ended; `conns` no longer counts it. Not called for a peer that has been removed. */
  closed?(peer: P, verdict: Verdict, startedMs: number): void;
}

/** What a balancer chooses among: a proxy's primaries, its backups or, under `prefer_zone`, one zone's primaries. */
export interface Pool<P extends Peer = Peer> {
  /** Eligible or not, by rising `host.index`. It is a new array whenever a peer has joined or left. */
  readonly peers: readonly P[];
  /** Simulated time. */
  readonly nowMs: number;
  /** The attempt's `nth` random number, between 0 and 1. */
  random(attempt: Attempt, nth: number): number;
}

/** Makes a user's own balancer for one pool, from the `options` that the scenario gives it. The pool starts empty. */
export type BalancerFactory = (options: Record<string, unknown>, pool: Pool) => Balancer;
