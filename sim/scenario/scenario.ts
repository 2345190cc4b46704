import type { Path } from "./problems.js";
import type { DocumentConfig } from "./schema/document.js";
import type { EventConfig } from "./schema/event.js";
import type { Objective } from "./schema/rule.js";
import type { GroupConfig, ServiceConfig } from "./schema/service.js";

/**
 * One variant in one case, checked and ready to run. It has the document's shape, with defaults filled in and units
 * read: times are milliseconds, rates are per second, sizes are bytes and shares are 0 to 1. It is plain JSON.
 */
export interface Scenario
  extends Omit<DocumentConfig, "services" | "events" | "slo" | "placeholders" | "variants" | "cases"> {
  drain: number;
  interval: number;
  services: Record<string, Service>;
  events: ScenarioEvent[];
  slo: (Objective & { window: Window })[];
  /** The paths whose values are still guesses. */
  placeholders: string[];
}

export interface Window {
  fromMs: number;
  toMs: number;
}

export interface Service extends ServiceConfig {
  /** `instances` as groups, whichever way it was written. */
  groups: Group[];
}

export interface Group extends GroupConfig {
  /** The service's keys with the group's `values` applied. */
  config: ServiceConfig;
}

/** One setting that a `set` event changes, by its path in the `Scenario`. */
export interface Change {
  path: Path;
  value: unknown;
}

export type ScenarioEvent = EventConfig & {
  /** Its `name`, or else what it does. */
  label: string;
  /** `deploy`: the new version, for each of the service's groups. */
  configs: ServiceConfig[];
  /** `set`: what it changes. */
  changes: Change[];
};

export type EventOf<Kind extends ScenarioEvent["do"]> = ScenarioEvent & { do: Kind };

const INSTANCE_FAULTS = ["crash", "blackhole", "hang", "pause", "slow", "latency", "errors", "unhealthy"] as const;
export type InstanceFault = EventOf<(typeof INSTANCE_FAULTS)[number]>;

export function isInstanceFault(event: ScenarioEvent): event is InstanceFault {
  return (INSTANCE_FAULTS as readonly string[]).includes(event.do);
}

/** Whether the event breaks something, as opposed to an operator's action. */
export function isFault(event: ScenarioEvent): boolean {
  return isInstanceFault(event) || event.do === "partition" || event.do === "flush";
}

/** How long an event lasts: infinity if it never ends, 0 if it is over at once. */
export function lengthOfMs(event: ScenarioEvent): number {
  if (event.do === "flush" || event.do === "deploy") return 0;
  return event.for ?? Infinity;
}
