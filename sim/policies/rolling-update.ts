type Amount = { count: number } | { share: number };

export interface RollingLimits {
  max_surge: Amount;
  max_unavailable: Amount;
}

/** Requested replicas of the old and the new version, and how many of each are available. */
export interface RollingState {
  old: number;
  oldAvailable: number;
  fresh: number;
  freshAvailable: number;
}

/** One pass of the Deployment controller: how many new replicas to add, then how many old ones to delete. */
export function rollingStep(
  replicas: number,
  limits: RollingLimits,
  state: RollingState,
): { add: number; remove: number } {
  const { max_surge, max_unavailable } = limits;
  const surge = "count" in max_surge ? max_surge.count : Math.ceil(replicas * max_surge.share - 1e-9);
  const allowed =
    "count" in max_unavailable ? max_unavailable.count : Math.floor(replicas * max_unavailable.share + 1e-9);
  const availableMin = replicas - (surge + allowed === 0 ? 1 : allowed);
  const add = Math.max(0, Math.min(replicas + surge - state.old - state.fresh, replicas - state.fresh));
  const room = state.old + state.freshAvailable - availableMin;
  if (room <= 0) return { add, remove: 0 };
  const broken = Math.min(room, state.old - state.oldAvailable);
  const spare = Math.max(0, state.oldAvailable + state.freshAvailable - availableMin);
  return { add, remove: broken + Math.min(spare, state.oldAvailable) };
}
