import { formatNumber, formatSeconds, formatShare, formatValue } from "../format.js";
import type { BreakerData, FleetData, InstanceData, ReplayData, ServiceData, ZoneData } from "../page-data/types.js";
import { STATE_LABELS, STATES } from "../timeline/states.js";
import type { Data } from "./data.js";
import { element } from "./dom.js";

/** Builds the elements once. Each part leaves a function here that brings it to a frame. */
class Stage {
  readonly updates: ((frame: number) => void)[] = [];

  constructor(readonly value: Data["value"]) {}

  text(className: string, read: (frame: number) => string): HTMLElement {
    const node = element("span", className);
    this.updates.push((frame) => {
      const text = read(frame);
      if (node.textContent !== text) node.textContent = text;
    });
    return node;
  }
}

/** One run's clients, queues and services, callers above what they call. */
export function topology({ value }: Data, replay: ReplayData): { node: HTMLElement; show(frame: number): void } {
  const stage = new Stage(value);
  const clients = replay.clients.map(({ name, calls, perS, success, breaker }) => {
    const status = stage.text("", (at) => {
      const rate = value(success, at);
      return `${formatValue(value(perS, at), "per_s")}${Number.isNaN(rate) ? "" : ` · ${formatShare(rate)} succeed`}`;
    });
    const outcome = meter(stage, (at) => value(success, at), "outcome");
    return element("div", "node client", header(name, [calls], status), outcome, breaker && breakerOf(stage, breaker));
  });
  const queues = replay.queues.map(({ name, consumer, depth, ageS }) => {
    const status = stage.text(
      "",
      (at) => `${formatNumber(value(depth, at))} waiting · oldest ${formatSeconds(value(ageS, at))}`,
    );
    return element("div", "node queue", header(name, [consumer], status));
  });
  const services = replay.services.map((service) => serviceOf(stage, service));
  return {
    node: element("div", "topology", ...clients, ...queues, ...services),
    show(frame) {
      for (const update of stage.updates) update(frame);
    },
  };
}

function header(name: string, calls: string[], status: HTMLElement): HTMLElement {
  const target = calls.length > 0 && element("span", "calls", ` → ${calls.join(", ")}`);
  return element("div", "node-head", element("span", "", element("b", "", name), target), status);
}

function meter(stage: Stage, read: (frame: number) => number, className: string = ""): HTMLElement {
  const fill = element("i");
  const bar = element("div", `meter ${className}`, fill);
  stage.updates.push((frame) => {
    const share = read(frame);
    fill.style.width = `${Math.min(1, share || 0) * 100}%`;
    bar.classList.toggle("empty", Number.isNaN(share));
  });
  return bar;
}

function breakerOf(stage: Stage, { name, open, refusedPerS }: BreakerData): HTMLElement {
  const { value } = stage;
  const node = stage.text("breaker", (at) => {
    const [share, refused] = [value(open, at), value(refusedPerS, at)];
    const state =
      share > 0.995 ? "open" : share > 0 ? `${formatShare(share)} open` : refused > 0 ? "throttling" : "closed";
    return `${name}: ${state}${refused > 0 ? `, turning away ${formatValue(refused, "per_s")}` : ""}`;
  });
  stage.updates.push((at) => node.classList.toggle("open", value(open, at) > 0 || value(refusedPerS, at) > 0));
  return node;
}

function fleetStatus(stage: Stage, { up, all, perS }: FleetData): HTMLElement {
  const { value } = stage;
  return stage.text(
    "",
    (at) =>
      `${formatNumber(value(up, at))} of ${formatNumber(value(all, at))} up · ${formatValue(value(perS, at), "per_s")}`,
  );
}

function serviceOf(stage: Stage, service: ServiceData): HTMLElement {
  const zones = service.zones.map((zone) => zoneOf(stage, zone, service));
  return element(
    "div",
    "node service",
    header(service.name, service.calls, fleetStatus(stage, service)),
    ...service.breakers.map((breaker) => breakerOf(stage, breaker)),
    element("div", "zones", ...zones),
  );
}

function zoneOf(stage: Stage, { label, instances, others, fleet }: ZoneData, service: ServiceData): HTMLElement {
  return element(
    "div",
    "zone",
    label && element("small", "", label),
    fleet && element("small", "", fleetStatus(stage, fleet)),
    element("div", "tiles", ...instances.map((instance) => tileOf(stage, instance, service))),
    others > 0 && element("small", "", `and ${formatNumber(others)} more`),
  );
}

function tileOf(stage: Stage, instance: InstanceData, { gauge, isCalled }: ServiceData): HTMLElement {
  const { value } = stage;
  const stateAt = (at: number): (typeof STATES)[number] => STATES[value(instance.state, at)];
  const hasProcess = (at: number): boolean => stateAt(at) !== "down" && stateAt(at) !== "absent";
  const fullness = (at: number): number => (hasProcess(at) ? value(instance.gauge, at) : Number.NaN);
  const traffic = (at: number): string => {
    const [ejected, queue] = [value(instance.ejected, at), value(instance.queue, at)];
    if (ejected >= 0.5) return "out of rotation";
    if (stateAt(at) === "down" && isCalled) return "still in rotation";
    return hasProcess(at)
      ? `${formatValue(value(instance.perS, at), "per_s")} · queue ${formatNumber(queue || 0)}`
      : "";
  };
  const name = element("b", "", `#${instance.index}${instance.group ? ` ${instance.group}` : ""}`);
  const tile = element(
    "div",
    "tile",
    element(
      "div",
      "tile-head",
      name,
      stage.text("state", (at) => STATE_LABELS[stateAt(at)]),
    ),
    meter(stage, fullness),
    stage.text("", (at) =>
      Number.isNaN(fullness(at)) ? "" : `${gauge.replace("workers ", "")} ${formatShare(fullness(at))}`,
    ),
    stage.text("traffic", traffic),
  );
  stage.updates.push((at) => {
    tile.dataset.state = stateAt(at);
    tile.classList.toggle("ejected", value(instance.ejected, at) >= 0.5);
  });
  return tile;
}
