import { type Stream, unit } from "../../kernel/random.js";
import { Streak } from "../../policies/streak.js";
import type { Peer, Upstream } from "../../policies/upstream/types.js";
import type { HealthCheckConfig, ProxyConfig } from "../../scenario/schema/proxy.js";
import { Alarm } from "../alarm.js";
import type { Instance } from "../instance/instance.js";
import { Prober } from "../instance/prober.js";
import type { Scope } from "../scope.js";
import { ProxyTimeout } from "./proxy-timeout.js";
import { Wire } from "./wire.js";

/** One proxy's active check of one instance, as NGINX Plus does it. */
export class HealthCheck {
  private readonly config: HealthCheckConfig;
  private readonly streak: Streak;
  private readonly prober: Prober;
  private readonly alarm: Alarm;
  /** Whether a `mandatory` check has yet to give its first verdict. */
  private checking: boolean;

  constructor(
    { run, zone }: Scope,
    proxy: ProxyConfig,
    private readonly upstream: Upstream,
    private readonly peer: Peer,
    private readonly stream: Stream,
  ) {
    const config = proxy.health_check as HealthCheckConfig;
    this.config = config;
    this.checking = config.mandatory;
    this.streak = new Streak(config, true);
    const timeouts =
      config.timeout === undefined
        ? { timeout: proxy.timeout ?? config.interval, connect_timeout: proxy.connect_timeout }
        : { timeout: config.timeout };
    const stages = [new ProxyTimeout(run, timeouts, false), run.network.matters ? new Wire(run) : null];
    this.prober = new Prober(run, peer.host as Instance, zone, stream, stages, (passed) => this.onResult(passed));
    this.alarm = new Alarm(run.clock, () => this.prober.send());
    // An instance that must pass first is not kept waiting.
    this.alarm.setAfter(this.checking ? 0 : config.interval * this.random());
  }

  stop(): void {
    this.alarm.cancel();
    this.prober.cancel();
  }

  private onResult(passed: boolean): void {
    const { config, upstream, peer } = this;
    const wasChecking = this.checking;
    this.checking = false;
    if (wasChecking) this.streak.reset(passed);
    if (wasChecking || this.streak.record(passed)) upstream.setHealthy(peer, passed);
    if (passed) upstream.probePassed(peer);
    // After a first probe that was sent at once, the next falls at random, so that instances are not probed in step.
    this.alarm.setAfter(config.interval * (wasChecking ? this.random() : 1) + config.jitter * this.random());
  }

  private random(): number {
    return unit(this.stream.int32());
  }
}
