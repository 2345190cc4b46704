import { BASE } from "../../../sim/scenario/cells.js";
import { lengthOfMs, type ScenarioEvent } from "../../../sim/scenario/scenario.js";
import { formatTime } from "../../../sim/scenario/units.js";
import type { EventVictims } from "../../victims.js";
import { plural } from "../format.js";
import { type TableRow, table } from "./table.js";

const SPANS_SHOWN_MAX = 12;

/** `0-3, 7, 9`. */
function spansOf(numbers: number[]): string {
  const spans: number[][] = [];
  for (const number of numbers) {
    const last = spans.at(-1);
    if (last?.at(-1) === number - 1) last[1] = number;
    else spans.push([number]);
  }
  const shown = spans.slice(0, SPANS_SHOWN_MAX).map((span) => span.join("-"));
  return shown.join(", ") + (spans.length > shown.length ? ", ..." : "");
}

function timeOf(event: ScenarioEvent): string {
  const [lengthMs, { at, when, after }] = [lengthOfMs(event), event];
  if (at === undefined) {
    const start = after ? `${formatTime(after)} after ${when}` : `on ${when}`;
    return event.do !== "flush" && event.do !== "deploy" && event.for ? `${start}, for ${formatTime(lengthMs)}` : start;
  }
  if (lengthMs === 0) return `at ${formatTime(at)}`;
  return lengthMs === Infinity ? `from ${formatTime(at)}` : `${formatTime(at)} to ${formatTime(at + lengthMs)}`;
}

function targetsOf({ event, victims }: EventVictims): string[] {
  if (event.do === "partition") return [`traffic between ${event.between.join(" and ")}`];
  if (event.do === "scale") return [`${event.service}, to ${plural(event.to, "instance")}`];
  if (event.do === "deploy") return [`${event.service}`];
  if (event.do === "flush") return [event.service === undefined ? "every cache" : `the caches of ${event.service}`];
  if (event.do === "set") return Object.keys(event.values);
  if (victims.length === 0) return ["no instance that exists at the start"];
  return victims.map(({ service, instances, of, zones }) => {
    const where = zones.length > 0 ? `, in ${zones.length > 1 ? "zones" : "zone"} ${zones.join(", ")}` : "";
    return `${service}[${spansOf(instances)}]: ${instances.length} of ${of}${where}`;
  });
}

/** Each event with what it strikes, so that a fault aimed at the wrong instances is seen before any run. */
export function eventsTable(events: EventVictims[]): string {
  let context = "";
  const rows = events.flatMap((entry): TableRow[] => {
    const own = (["variant", "case"] as const)
      .flatMap((kind) => (entry[kind] === BASE ? [] : `${kind} ${entry[kind]}`))
      .join(", ");
    const title = own === context ? [] : [`in ${own}`];
    context = own;
    const [first, ...rest] = targetsOf(entry);
    return [
      ...title,
      [entry.event.label, entry.event.do, timeOf(entry.event), first],
      ...rest.map((target) => ["", "", "", target]),
    ];
  });
  return table([{ title: "event" }, { title: "does" }, { title: "when" }, { title: "strikes" }], rows);
}
