import type { Stream } from "../../kernel/random.js";
import { Conditions, type Failure } from "../../policies/conditions.js";
import type { Arrival, Peer, Upstream } from "../../policies/upstream/types.js";
import { createUpstream } from "../../policies/upstream/upstream.js";
import type { CacheConfig } from "../../scenario/schema/call-policy.js";
import type { ProxyConfig } from "../../scenario/schema/proxy.js";
import type { Instance } from "../instance/instance.js";
import { toInstance } from "../instance/port.js";
import { linkTo } from "../link.js";
import type { Scope } from "../scope.js";
import type { Service } from "../service/service.js";
import { type Below, chain, TO_CALLER } from "../stage.js";
import { Cache } from "../stages/cache.js";
import { keyCountAt } from "../stages/cache-keys.js";
import { Fallback } from "../stages/fallback.js";
import { Balance } from "./balance.js";
import { HealthCheck } from "./health-check.js";
import { NextUpstream } from "./next-upstream.js";
import { ProxyTimeout } from "./proxy-timeout.js";
import { RateLimit } from "./rate-limit.js";
import { Wire } from "./wire.js";

/**
 * What stands between callers and a service's instances, with its own view of them. It stands beside the caller, so a
 * request pays for one hop of the network, with a proxy or without.
 */
export class ReverseProxy {
  readonly top: Below;
  private readonly upstream: Upstream;
  private readonly stream: Stream;
  private readonly members = new Map<Instance, { peer: Peer; check: HealthCheck | null }>();

  /** `label` sets its random draws apart from those of the service's other proxies. */
  constructor(
    private readonly scope: Scope,
    private readonly service: Service,
    label: string,
  ) {
    const { run } = scope;
    const config = service.config.proxy;
    this.stream = run.stream(`proxy/${service.name}/${label}`);
    this.upstream = createUpstream(config, {
      clock: run.clock,
      wall: run.wall,
      stream: this.stream,
      balancers: run.policies.balancers ?? {},
      onEjection: (peer, ejected): void => (peer.host as Instance).noteEjection(ejected),
      onOpening: (): void => balance.onOpening(),
    });
    const next = config.next_upstream ? new NextUpstream(run, config.next_upstream, this.upstream) : null;
    const balance: Balance = new Balance(scope, config, this.upstream, service.tally, next);
    const hasTimeout = config.timeout !== undefined || config.connect_timeout !== undefined;
    scope.enrol(service.proxies, this);
    scope.onClose(() => this.close());
    const stages = [
      config.fallback ? errorPage(scope, config.fallback) : null,
      config.rate_limit ? new RateLimit(scope, config.rate_limit, service) : null,
      config.cache ? this.cache(config.cache) : null,
      next,
      balance,
      hasTimeout ? new ProxyTimeout(run, config) : null,
      run.network.matters ? new Wire(run) : null,
    ];
    this.top = chain(TO_CALLER, stages, toInstance);
    for (const instance of service.members) this.add(instance, "initial");
  }

  add(instance: Instance, arrival: Arrival): void {
    const config = this.service.config.proxy;
    const peer = this.upstream.add(instance, config.health_check?.mandatory ? "checking" : arrival);
    if (!instance.listed) this.upstream.setListed(peer, false);
    const check = config.health_check ? new HealthCheck(this.scope, config, this.upstream, peer, this.stream) : null;
    this.members.set(instance, { peer, check });
  }

  setListed(instance: Instance): void {
    const member = this.members.get(instance);
    if (member) this.upstream.setListed(member.peer, instance.listed);
  }

  remove(instance: Instance): void {
    const member = this.members.get(instance);
    if (!member) return;
    member.check?.stop();
    this.upstream.remove(member.peer);
    this.members.delete(instance);
  }

  private close(): void {
    for (const { check } of this.members.values()) check?.stop();
    this.upstream.close();
  }

  private cache(config: CacheConfig): Cache {
    const { scope, service } = this;
    return new Cache(scope, config, {
      isProxy: true,
      service: service.name,
      tallies: [service.tally],
      meter: null,
      staleOn: Conditions.ofProxy(config.use_stale),
      keySpaces: () =>
        service.calls.map((call, endpoint) => ({ endpoint, count: keyCountAt(scope.run.scenario, [call]) })),
    });
  }
}

/** NGINX's `error_page` always sees the statuses that the proxy makes, and an instance's only if it intercepts them. */
function errorPage(scope: Scope, { on, call, intercept_errors }: NonNullable<ProxyConfig["fallback"]>): Fallback {
  const catches = ({ status, fromInstance }: Failure): boolean =>
    (intercept_errors || !fromInstance) && on.includes(status);
  return new Fallback(scope.run, catches, call === undefined ? null : linkTo(scope, call));
}
