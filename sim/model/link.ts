import { draw, saltOf } from "../kernel/random.js";
import { targetOf } from "../scenario/graph.js";
import type { Answerable, Call } from "./call.js";
import { Publish } from "./queue/publish.js";
import type { Queue } from "./queue/queue.js";
import type { Run } from "./run.js";
import type { Scope } from "./scope.js";
import type { Service } from "./service/service.js";
import { type Below, type Bottom, endingIn } from "./stage.js";

const PROXY_SALT = saltOf("proxy");

/** The end of a caller's chain: it hands calls to one of a service's proxies, and tells them the way back. */
class Link implements Below {
  constructor(
    private readonly above: Answerable,
    private readonly proxies: Below[],
    private readonly endpoint: number,
  ) {}

  take(call: Call): void {
    call.caller = this.above;
    call.endpoint = this.endpoint;
    this.proxyFor(call).take(call);
  }

  withdraw(call: Call): void {
    this.proxyFor(call).withdraw(call);
  }

  /** Several proxies share the attempts at random, as behind a network load balancer. */
  private proxyFor(call: Call): Below {
    const { proxies } = this;
    return proxies.length === 1 ? proxies[0] : proxies[(draw(call.id, PROXY_SALT) >>> 1) % proxies.length];
  }
}

/** The way from a process to whatever `call` names. */
export function linkTo(scope: Scope, call: string): Bottom {
  const { run } = scope;
  const target = targetOf(run.scenario, call);
  if (target.kind === "queue") return endingIn(new Publish(run, run.queues.get(target.name) as Queue));
  const service = run.services.get(target.name) as Service;
  const endpoint = service.endpointIndex(target.endpoint);
  return service.rota?.linkTo(endpoint) ?? ((above): Below => new Link(above, service.proxiesFor(scope), endpoint));
}

/** The service that `call` names; null for a queue. */
export function serviceAt(run: Run, call: string): Service | null {
  return run.services.get(targetOf(run.scenario, call).name) ?? null;
}
