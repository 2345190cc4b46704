import { greatest } from "d3-array";
import { CAUSES } from "../../sim/metrics/outcomes.js";
import type { EventSpan } from "../../sim/metrics/run-result.js";
import { allSteps, meterNameOf, reachedBy, targetOf } from "../../sim/scenario/graph.js";
import type { Scenario } from "../../sim/scenario/scenario.js";
import type { CallPolicy } from "../../sim/scenario/schema/call-policy.js";
import { formatMoment } from "../report/format.js";
import type { Result } from "../summary.js";
import { type Span, Timeline } from "./timeline.js";

/** One thing that a rule saw. `weight` orders it among that rule's others, the heaviest first. */
export interface Observation {
  weight: number;
  message: string;
}

export type Rule = (evidence: Evidence) => Observation[];

/** A client, or a step with metrics of its own. `service` is the one that a step belongs to. */
export interface Caller {
  name: string;
  service: string | null;
  policy: CallPolicy & { call?: string };
}

export interface Harm {
  client: string;
  failedShare: number;
}

const HARM_SHARE = 0.01;
const HARM_FAILURES = 5;

/**
 * What the rules may look at. Times come from the worst run and not from the mean, which would smear a flap or a
 * collapse that comes at another moment in each run into something that no run did.
 */
export class Evidence {
  readonly timeline: Timeline;
  readonly events: EventSpan[];
  readonly callers: Caller[];
  readonly runs: number;
  private readonly reached = new Map<string, Set<string>>();

  constructor(
    readonly scenario: Scenario,
    readonly result: Result,
    /** The other variants in the same case. */
    readonly rivals: Result[],
  ) {
    this.timeline = new Timeline(result.worst_run.series, scenario);
    this.events = result.worst_run.events;
    this.callers = callersOf(scenario);
    this.runs = Object.values(result.metrics)[0]?.values.length ?? 0;
    for (const client of Object.keys(scenario.clients)) {
      this.reached.set(
        client,
        new Set([...reachedBy(scenario, client, false)].map((call) => targetOf(scenario, call).name)),
      );
    }
  }

  /** A metric of the worst run; NaN if it has none. */
  value(name: string): number {
    return this.result.metrics[name]?.values[this.result.worst_run.run] ?? Number.NaN;
  }

  /** The runs in which a metric passed a test. */
  runsWith(name: string, test: (value: number) => boolean): number {
    return (this.result.metrics[name]?.values ?? []).filter((value) => value !== null && test(value)).length;
  }

  get breaksObjective(): boolean {
    return this.result.slo.some(({ holds }) => !holds);
  }

  failedShare(caller: string, span: Span): number {
    return this.timeline.ratio(`${caller}.failed`, `${caller}.requests`, span);
  }

  /** Of the clients that wait for a service, the one that lost the most in a span, if any lost more than a few. */
  harm(service: string, span: Span): Harm | undefined {
    const harms = [...this.reached]
      .filter(([client, names]) => names.has(service) && this.timeline.sum(`${client}.failed`, span) >= HARM_FAILURES)
      .map(([client]) => ({ client, failedShare: this.failedShare(client, span) }))
      .filter(({ failedShare }) => failedShare >= HARM_SHARE);
    return greatest(harms, ({ client }) => this.timeline.sum(`${client}.failed`, span));
  }

  commonestCause(caller: string, span: Span): string | undefined {
    return greatest(CAUSES, (cause) => this.timeline.sum(`${caller}.failed.${cause}`, span));
  }

  /** A service's instances in a span, whatever their state. */
  fleet(service: string, span: Span): number {
    const count = (state: string): number => this.timeline.mean(`${service}.${state}`, span) || 0;
    return count("up") + count("starting") + count("down");
  }

  eventsIn(span: Span): EventSpan[] {
    const [fromS, toS] = [this.timeline.timeS(span.from), this.timeline.timeS(span.to)];
    return this.events.filter((event) => event.from_s < toS && (event.to_s ?? Infinity) >= fromS);
  }

  moment(bucket: number): string {
    return formatMoment(this.timeline.timeS(bucket));
  }

  /** `from 2m to 5m10s`. */
  during(span: Span): string {
    return `from ${this.moment(span.from)} to ${this.end(span)}`;
  }

  end({ to }: Span): string {
    return to === this.timeline.counted.to ? "the end" : this.moment(to);
  }

  /** Makes a sentence of what was read from the timeline. `text` begins with a word, and never with a user's name. */
  sentence(text: string): string {
    return `${text[0].toUpperCase()}${text.slice(1)}${this.runs > 1 ? " (worst run)" : ""}.`;
  }
}

function callersOf(scenario: Scenario): Caller[] {
  const callers = new Map<string, Caller>();
  for (const [name, policy] of Object.entries(scenario.clients)) callers.set(name, { name, service: null, policy });
  for (const [service, config] of Object.entries(scenario.services)) {
    for (const { step, serves } of allSteps(config)) {
      const meter = meterNameOf(step, serves);
      const name = `${service}.${meter}`;
      // Steps of one name are counted together, so their caller has every policy that any of them has.
      if (meter !== undefined) callers.set(name, { name, service, policy: { ...callers.get(name)?.policy, ...step } });
    }
  }
  return [...callers.values()];
}
