/** One pod as the HPA sees it for one metric. Usage and request are whole milli-units. */
export interface PodSample {
  state: "counted" | "unready" | "missing";
  usage: number;
  request: number;
}

export interface Tolerance {
  up: number;
  down: number;
}

function isWithin(ratio: number, { up, down }: Tolerance): boolean {
  return 1 - down <= ratio && ratio <= 1 + up;
}

/** The HPA floors utilisation to a whole percentage before it divides. */
function ratioOf(pods: PodSample[], targetPercent: number): number {
  const usage = pods.reduce((sum, pod) => sum + pod.usage, 0);
  const request = pods.reduce((sum, pod) => sum + pod.request, 0);
  return Math.floor((100 * usage) / request) / targetPercent;
}

/**
 * The replicas that one utilisation metric asks for; null if no pod can be counted. Pods without a usable sample are
 * assumed to be whatever argues against the change, which is why a lost zone can hold back a scale-up.
 */
export function proposeByUtilisation(
  current: number,
  pods: PodSample[],
  targetPercent: number,
  tolerance: Tolerance,
): number | null {
  const [counted, unready, missing] = ["counted", "unready", "missing"].map((state) =>
    pods.filter((pod) => pod.state === state),
  );
  if (counted.length === 0) return null;
  const ratio = ratioOf(counted, targetPercent);
  if (missing.length === 0 && (unready.length === 0 || ratio <= 1)) {
    return isWithin(ratio, tolerance) ? current : Math.ceil(ratio * counted.length);
  }
  const assumed =
    ratio > 1
      ? [...missing, ...unready].map((pod) => ({ ...pod, usage: 0 }))
      : (ratio < 1 ? missing : []).map((pod) => ({
          ...pod,
          usage: Math.floor((pod.request * Math.max(100, targetPercent)) / 100),
        }));
  const all = [...counted, ...assumed];
  const damped = ratioOf(all, targetPercent);
  if (isWithin(damped, tolerance) || damped > 1 !== ratio > 1) return current;
  const proposal = Math.ceil(damped * all.length);
  return damped < 1 ? Math.min(proposal, current) : Math.max(proposal, current);
}

/** The replicas that an external metric with an `AverageValue` target asks for. */
export function proposeByAverage(current: number, value: number, targetPerPod: number, tolerance: Tolerance): number {
  return isWithin(value / (targetPerPod * current), tolerance) ? current : Math.ceil(value / targetPerPod);
}

/** The largest proposal wins. A metric that could not be read blocks a scale-down; null means no decision. */
export function combineProposals(current: number, proposals: (number | null)[]): number | null {
  const valid = proposals.filter((proposal) => proposal !== null);
  const largest = Math.max(...valid);
  return valid.length === 0 || (valid.length < proposals.length && largest < current) ? null : largest;
}
