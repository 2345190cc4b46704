import type { AutoscaleConfig } from "../../sim/scenario/schema/kubernetes.js";
import type { Evidence } from "./evidence.js";
import { calleesOf, type Saturation, saturationsOf } from "./saturations.js";

/** An autoscaled service's saturation, and what its fleet did meanwhile. */
export interface Shortage extends Saturation {
  autoscale: AutoscaleConfig;
  /** Instances in a bucket, in any state. */
  fleetAt: (bucket: number) => number;
  /** The bucket in which the fleet began the growth that was to end this shortage, if it grew. */
  askedAt: number | undefined;
}

export function shortagesOf(evidence: Evidence): Shortage[] {
  const { timeline, scenario } = evidence;
  return Object.entries(scenario.services).flatMap(([service, { autoscale }]) => {
    if (!autoscale) return [];
    const fleetAt = (bucket: number): number => Math.round(evidence.fleet(service, { from: bucket, to: bucket + 1 }));
    // Instances that an operator or a rolling update added are not the autoscaler's doing.
    const byHand = scenario.events
      .filter((event) => (event.do === "scale" || event.do === "deploy") && (event.service ?? service) === service)
      .map(({ label }) => label);
    // Workers that wait for a full service are no shortage: more instances would only wait with them.
    const below = calleesOf(evidence, service).flatMap((callee) => saturationsOf(evidence, callee));
    const waitsForBelow = ({ metric, span }: Saturation): boolean =>
      metric === "busy" && below.some((other) => other.span.from <= span.from && span.from < other.span.to);
    return saturationsOf(evidence, service)
      .filter((saturation) => !waitsForBelow(saturation))
      .filter(({ span }) => !evidence.eventsIn(span).some(({ name }) => byHand.includes(name)))
      .map((saturation) => {
        const { from, to } = saturation.span;
        // It may have acted before the service was full, and the new instances are then still on their way.
        let since = from;
        while (since > 0 && timeline.at(`${service}.starting`, since - 1) > 0) since--;
        const before = fleetAt(Math.max(0, since - 1));
        const askedAt = timeline.bucketsOf({ from: since, to }).find((bucket) => fleetAt(bucket) > before);
        return { ...saturation, autoscale, fleetAt, askedAt };
      });
  });
}
