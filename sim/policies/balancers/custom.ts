import { UserError } from "../../kernel/errors.js";
import type { PeerState } from "../upstream/peer.js";
import type { Attempt } from "../upstream/types.js";
import type { Balancer, BalancerFactory, Pool } from "./balancer.js";

/** A user's balancer, held to the contract: a wrong pick would otherwise pass for a result. */
export function customBalancer(
  name: string,
  options: Record<string, unknown>,
  supplied: Readonly<Record<string, BalancerFactory>>,
  pool: Pool<PeerState>,
): Balancer<PeerState> {
  if (!Object.hasOwn(supplied, name) || typeof supplied[name] !== "function") {
    const names = Object.keys(supplied).filter((other) => other !== name);
    throw new UserError(
      `No balancer "${name}" was supplied${names.length > 0 ? ` (there is: ${names.join(", ")})` : ""}. ` +
        "Export a function of that name under `balancers` from the module that the library's `policies` option names.",
    );
  }
  const balancer = supplied[name](options, pool);
  if (typeof balancer?.pick !== "function") throw new UserError(`The balancer "${name}" has no \`pick\` method.`);
  // A peer of another pool, or a copy of one, is never in here.
  const eligible = new Set<unknown>();
  return {
    pick(attempt: Attempt): PeerState {
      const peer = balancer.pick(attempt);
      if (eligible.has(peer)) return peer as PeerState;
      const picked = peer?.host === undefined ? "no peer" : `instance ${peer.host.index}`;
      throw new UserError(
        `The balancer "${name}" picked ${picked} at ${(pool.nowMs / 1000).toFixed(3)} s. ` +
          "It must return one of `pool.peers` whose `eligible` is true.",
      );
    },
    changed(peer: PeerState): void {
      if (peer.eligible) eligible.add(peer);
      else eligible.delete(peer);
      balancer.changed?.(peer);
    },
    opened: balancer.opened?.bind(balancer),
    closed: balancer.closed?.bind(balancer),
  };
}
