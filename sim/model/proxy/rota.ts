import { eventsOf } from "../../scenario/events-by-kind.js";
import type { Scenario } from "../../scenario/scenario.js";
import type { Answerable, Call } from "../call.js";
import type { Instance } from "../instance/instance.js";
import { toInstance } from "../instance/port.js";
import type { Run } from "../run.js";
import { type Below, type Bottom, chain, TO_CALLER } from "../stage.js";
import { Wire } from "./wire.js";

/** What `proxy: {}` comes to. */
const NO_PROXY: Record<string, unknown> = {
  count: 1,
  balance: "round_robin",
  inflight: false,
  consistent: false,
  prefer_zone: false,
  slow_start: 0,
  panic_below: 0,
};

/** Whether a service has no proxy, and instances that are alike to a caller and never come or go. */
export function needsNoProxy(scenario: Scenario, name: string): boolean {
  const { proxy, groups, autoscale } = scenario.services[name];
  const isPlain = ({ weight, backup, max_conns, max_fails, fail_timeout, config }: (typeof groups)[number]): boolean =>
    weight === groups[0].weight && !(backup || max_conns || max_fails || fail_timeout || config.kubernetes);
  return (
    Object.entries(proxy).every(([key, value]) => NO_PROXY[key] === value) &&
    groups.every(isPlain) &&
    groups.some(({ count }) => count > 0) &&
    autoscale === undefined &&
    eventsOf(scenario, "scale", name).length + eventsOf(scenario, "deploy", name).length === 0
  );
}

/** Such a service's instances take turns, dead ones too, with nothing to note on the way back. */
export class Rota {
  readonly instances: Instance[] = [];
  private turn = 0;
  /** All its callers share one, as they would a proxy's. */
  private readonly wire: Below | null;

  constructor(run: Run) {
    this.wire = run.network.matters ? chain(TO_CALLER, [new Wire(run)], toInstance) : null;
  }

  next(): Instance {
    const { instances, turn } = this;
    this.turn = turn + 1 === instances.length ? 0 : turn + 1;
    return instances[turn];
  }

  /** The end of a caller's chain. */
  linkTo(endpoint: number): Bottom {
    return (above) => new RotaLink(this, endpoint, above, this.wire);
  }
}

class RotaLink implements Below {
  constructor(
    private readonly rota: Rota,
    private readonly endpoint: number,
    private readonly above: Answerable,
    private readonly wire: Below | null,
  ) {}

  take(call: Call): void {
    const instance = this.rota.next();
    call.endpoint = this.endpoint;
    call.instance = instance;
    if (this.wire === null) {
      call.sender = this.above;
      instance.take(call);
    } else {
      call.caller = this.above;
      this.wire.take(call);
    }
  }

  withdraw(call: Call): void {
    (this.wire ?? (call.instance as Instance)).withdraw(call);
  }
}
