import type { Position } from "../source.js";
import type { Keys, Leaf } from "./draft.js";

// What each kind of file knows of a service. `merge.ts` joins the parts that describe the same one.

export interface Part {
  name: string;
  at: Position;
}

/** A `server` line, or the address in a `proxy_pass`. */
export interface Peer {
  label: string;
  /** Set for a DNS name, which can stand for any number of addresses. */
  host?: string;
  at: Position;
  keys: { weight?: number; backup?: true; max_conns?: number; max_fails?: number; fail_timeout?: string };
}

/** An NGINX upstream, and what the location in front of it does. */
export interface Upstream extends Part {
  peers: Peer[];
  /** Its servers are added while NGINX runs. */
  isDynamic: boolean;
  proxy: Keys;
  proxyAt: Position;
  proxyRemark?: string;
  /** The proxy's `fallback`, whose `call` has to wait until services have their names. */
  fallback?: { keys: Record<string, unknown>; at: Position; target?: Upstream };
  /** Only an `error_page` leads to it, so it has no traffic of its own. */
  isSpare: boolean;
}

/** A Deployment or StatefulSet with its autoscaler. */
export interface Workload extends Part {
  namespace?: string;
  /** The Services that select its pods. One that is not headless hides them behind one address. */
  fronts: (Part & { isHeadless: boolean })[];
  replicas: Leaf;
  cores: number;
  keys: Keys;
  /** The keys of a `deploy` event. */
  rollout?: Keys;
  /** Where its pods are spread over zones. */
  spreadAt?: Position;
  httpProbeAt?: Position;
}

/** A Spring Boot application. */
export interface App {
  name?: string;
  at: Position;
  keys: Keys;
  /** Its probes wait for a worker, as requests do. */
  sharesPort: boolean;
  /** `database` tells databases apart, and is never shown. */
  pools: (Part & { database?: string; keys: Keys })[];
  calls: (Part & { keys: Keys })[];
}
