import type { Scenario } from "./scenario.js";

type Event = Scenario["events"][number];

/** Each service asks, and an imported cluster has a deploy for each: a pass for every question would be quadratic. */
const indexes = new WeakMap<Event[], Map<string, Event[]>>();

/** The events of one kind, in order. For a `scale` or a `deploy`, those of `service`. */
export function eventsOf<Kind extends Event["do"]>(
  { events }: Scenario,
  kind: Kind,
  service: string = "",
): Extract<Event, { do: Kind }>[] {
  const index = indexes.get(events) ?? indexOf(events);
  return (index.get(`${kind} ${service}`) ?? []) as Extract<Event, { do: Kind }>[];
}

function indexOf(events: Event[]): Map<string, Event[]> {
  const index = new Map<string, Event[]>();
  for (const event of events) {
    const key = `${event.do} ${event.do === "scale" || event.do === "deploy" ? event.service : ""}`;
    if (!index.get(key)?.push(event)) index.set(key, [event]);
  }
  indexes.set(events, index);
  return index;
}
