import type { ProxyConfig } from "../../scenario/schema/proxy.js";
import type { PeerState } from "../upstream/peer.js";
import type { UpstreamSurroundings } from "../upstream/types.js";
import type { Balancer, Pool } from "./balancer.js";
import { ConsistentHash } from "./consistent-hash.js";
import { customBalancer } from "./custom.js";
import { Hash } from "./hash.js";
import { LeastConn } from "./least-conn.js";
import { LeastTime } from "./least-time.js";
import { Random } from "./random.js";
import { RandomTwo } from "./random-two.js";
import { RoundRobin } from "./round-robin.js";

/** The balancer that `config` names, for a pool of primaries or of backups. */
export function balancerFor(
  pool: Pool<PeerState>,
  backups: boolean,
  { balance, inflight, consistent }: ProxyConfig,
  surroundings: UpstreamSurroundings,
): Balancer<PeerState> {
  if (typeof balance !== "string") return customBalancer(balance.custom, balance.options, surroundings.balancers, pool);
  if (balance === "least_conn") return new LeastConn();
  if (balance === "least_time") return new LeastTime(pool, surroundings.wall, inflight);
  // The other methods reach the backups only by falling back on round robin.
  if (balance === "round_robin" || backups) return new RoundRobin();
  if (balance === "random") return new Random(pool);
  if (balance === "random_two") return new RandomTwo(pool);
  return consistent ? new ConsistentHash(pool) : new Hash(pool);
}
