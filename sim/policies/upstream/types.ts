import type { Clock } from "../../kernel/clock.js";
import type { Stream } from "../../kernel/random.js";
import type { WallClock } from "../../kernel/wall-clock.js";
import type { BalancerFactory } from "../balancers/balancer.js";

/** An instance, as a proxy is told of it. */
export interface Host {
  /** Its number in the service. A number is used again only after its host was removed. */
  readonly index: number;
  /** An index into the scenario's `zones`, or -1 outside them. */
  readonly zone: number;
  readonly weight: number;
  readonly backup: boolean;
  /** 0 is no cap. */
  readonly maxConns: number;
  /** 0 turns passive checks off. */
  readonly maxFails: number;
  readonly failTimeoutMs: number;
}

/** One proxy's view of one host. */
export interface Peer {
  readonly host: Host;
  /** Attempts that this proxy has open on it. */
  readonly conns: number;
  /** Whether it may be picked now: in service, below `max_conns`, and not yet tried by the request being placed. */
  readonly eligible: boolean;
  /** How much of its weight it has: 100, or less during a slow start. */
  readonly rampPercent: number;
}

/** What a balancer may know of the attempt that it places. */
export interface Attempt {
  /** Random bits of its own, different for each attempt: hash them with `draw`. */
  readonly id: number;
  /** -1 if it has none. */
  readonly key: number;
  /** The caller's zone. */
  readonly zone: number;
  /** The peers that this request has already been sent to; null or empty on its first attempt. */
  readonly tried: readonly Peer[] | null;
}

/** How an attempt ended, for NGINX's passive checks and `least_time`. */
export type Verdict = 0 | 1 | 2;
/** An answer that is passed on, whatever its status. */
export const ANSWERED: Verdict = 0;
/** A refusal, a reset, a timeout, or a status that the proxy goes on from. */
export const FAILED: Verdict = 1;
/** The caller left, or a 403 or 404 is retried. As `ANSWERED`, but it gives no time sample. */
export const NEUTRAL: Verdict = 2;

/** How a host joins: with the run, during it (with a slow start), or unusable until a `mandatory` check passes. */
export type Arrival = "initial" | "added" | "checking";

/** The instances behind one proxy, with all that decides which of them gets an attempt. */
export interface Upstream {
  /** NGINX's budget of attempts for one request: every listed peer of both tiers, usable or not. */
  readonly triesMax: number;
  add(host: Host, arrival: Arrival): Peer;
  /** Attempts that are still open on a removed peer are released as usual. */
  remove(peer: Peer): void;
  /** Kubernetes endpoints: an unlisted peer is as good as absent, and eases back in with `slow_start`. */
  setListed(peer: Peer, listed: boolean): void;
  /** The active check's verdict changed. */
  setHealthy(peer: Peer, healthy: boolean): void;
  /** An active probe passed, which also ends an outlier's ejection. */
  probePassed(peer: Peer): void;
  /** Opens an attempt on a peer. Null if none is eligible. */
  pick(attempt: Attempt): Peer | null;
  /** Ends an attempt. `status` is for outlier detection: 200, 504 for a timeout, 503 for no connection, 0 if the caller left. */
  release(peer: Peer, verdict: Verdict, status: number, startedMs: number): void;
  /** Cancels every timer, for good. */
  close(): void;
}

export interface UpstreamSurroundings {
  readonly clock: Clock;
  readonly wall: WallClock;
  /** For draws that belong to no request, such as an ejection's jitter. */
  readonly stream: Stream;
  /** Users' own balancers, by name. */
  readonly balancers: Readonly<Record<string, BalancerFactory>>;
  /**
   * A peer was taken out by a passive lockout, an active check or outlier detection, or is back from all three.
   * Calls alternate for each peer, and removing an ejected peer or closing reports it back.
   */
  onEjection(peer: Peer, ejected: boolean): void;
  /** A peer may have become eligible for a reason other than `release`, such as a lockout's end. */
  onOpening(): void;
}
