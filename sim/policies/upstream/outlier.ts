import type { Timer } from "../../kernel/clock.js";
import { unit } from "../../kernel/random.js";
import type { OutlierConfig } from "../../scenario/schema/proxy.js";
import { OUTLIER, type PeerState, type Roster } from "./peer.js";
import type { SlowStart } from "./slow-start.js";
import type { UpstreamSurroundings } from "./types.js";

const DEFAULT_MAX_EJECTION_MS = 300_000;
/** Sums of intervals are not exact, and a host that is due at a sweep must not miss it. */
const ROUNDING_MS = 1e-6;

class Monitor {
  errorsInRow = 0;
  gatewayErrorsInRow = 0;
  requests = 0;
  successes = 0;
  /** Its recent ejections, which multiply the length of the next. */
  multiplier = 0;
  dueBackMs = 0;
  returnedMs = 0;
  constructor(readonly peer: PeerState) {}

  get ejected(): boolean {
    return (this.peer.out & OUTLIER) !== 0;
  }

  get successPercent(): number {
    return (100 * this.successes) / this.requests;
  }
}

/** Envoy's outlier detection: errors in a row eject at once, and poor success rates at a sweep. */
export class OutlierDetector {
  /** By host index; only listed peers have one. */
  private readonly monitors: (Monitor | undefined)[] = [];
  private ejectedCount = 0;
  private timer: Timer;

  constructor(
    private readonly config: OutlierConfig,
    private readonly roster: Roster,
    private readonly slowStart: SlowStart | null,
    private readonly surroundings: UpstreamSurroundings,
  ) {
    this.timer = surroundings.clock.after(config.interval, this.sweep, null);
  }

  setListed(peer: PeerState, listed: boolean): void {
    this.readmit(peer);
    this.monitors[peer.host.index] = listed ? new Monitor(peer) : undefined;
  }

  /** The peer must be listed. */
  record(peer: PeerState, status: number): void {
    const { config } = this;
    const monitor = this.monitors[peer.host.index] as Monitor;
    monitor.requests++;
    if (status < 502 || status > 504) monitor.gatewayErrorsInRow = 0;
    else if (++monitor.gatewayErrorsInRow === config.consecutive_gateway_failure) {
      monitor.gatewayErrorsInRow = 0;
      this.tryEjecting(monitor, config.enforcing_consecutive_gateway_failure);
    }
    if (status < 500) {
      monitor.successes++;
      monitor.errorsInRow = 0;
    } else if (++monitor.errorsInRow === config.consecutive_5xx) {
      monitor.errorsInRow = 0;
      this.tryEjecting(monitor, config.enforcing_consecutive_5xx);
    }
  }

  /** Ends the peer's ejection, if it has one. */
  readmit(peer: PeerState): void {
    if ((peer.out & OUTLIER) === 0) return;
    const monitor = this.monitors[peer.host.index] as Monitor;
    monitor.errorsInRow = 0;
    monitor.gatewayErrorsInRow = 0;
    monitor.returnedMs = this.surroundings.clock.nowMs;
    this.ejectedCount--;
    if (peer.listed) this.slowStart?.begin(peer);
    this.roster.setOut(peer, OUTLIER, 0);
  }

  close(): void {
    this.timer = this.surroundings.clock.cancel(this.timer);
  }

  private tryEjecting(monitor: Monitor, enforcingPercent: number): void {
    const { config, ejectedCount } = this;
    const { clock, stream } = this.surroundings;
    const withinCap = 100 * (ejectedCount + 1) <= config.max_ejection_percent * this.roster.size;
    if (monitor.ejected || !(withinCap || (config.always_eject_one_host && ejectedCount === 0))) return;
    if (100 * unit(stream.int32()) >= enforcingPercent) return;
    const baseMs = config.base_ejection_time;
    const maxMs = config.max_ejection_time ?? Math.max(DEFAULT_MAX_EJECTION_MS, baseMs);
    if (monitor.multiplier * baseMs < maxMs + baseMs) monitor.multiplier++;
    const jitterMs = config.max_ejection_time_jitter * unit(stream.int32());
    monitor.dueBackMs = clock.nowMs + Math.min(monitor.multiplier * baseMs, maxMs) + jitterMs;
    this.ejectedCount++;
    this.roster.setOut(monitor.peer, OUTLIER, OUTLIER);
  }

  private readonly sweep = (): void => {
    const { clock } = this.surroundings;
    const nowMs = clock.nowMs + ROUNDING_MS;
    const monitors = this.monitors.filter((monitor) => monitor !== undefined);
    this.timer = clock.after(this.config.interval, this.sweep, null);
    for (const monitor of monitors) if (monitor.dueBackMs <= nowMs) this.readmit(monitor.peer);
    const serving = monitors.filter((monitor) => !monitor.ejected);
    this.ejectBySuccessRate(serving);
    this.ejectByFailurePercentage(serving);
    for (const monitor of monitors) {
      monitor.requests = 0;
      monitor.successes = 0;
      const settled = !monitor.ejected && nowMs - monitor.returnedMs >= this.config.interval;
      if (settled && monitor.multiplier > 0) monitor.multiplier--;
    }
    this.surroundings.onOpening();
  };

  private ejectBySuccessRate(serving: Monitor[]): void {
    const { config } = this;
    const judged = withVolume(serving, config.success_rate_request_volume, config.success_rate_minimum_hosts);
    const mean = judged.reduce((sum, monitor) => sum + monitor.successPercent, 0) / judged.length;
    const variance = judged.reduce((sum, monitor) => sum + (monitor.successPercent - mean) ** 2, 0) / judged.length;
    const threshold = mean - (config.success_rate_stdev_factor / 1000) * Math.sqrt(variance);
    for (const monitor of judged) {
      if (monitor.successPercent < threshold) this.tryEjecting(monitor, config.enforcing_success_rate);
    }
  }

  private ejectByFailurePercentage(serving: Monitor[]): void {
    const { config } = this;
    const judged = withVolume(
      serving,
      config.failure_percentage_request_volume,
      config.failure_percentage_minimum_hosts,
    );
    for (const monitor of judged) {
      if (100 - monitor.successPercent >= config.failure_percentage_threshold) {
        this.tryEjecting(monitor, config.enforcing_failure_percentage);
      }
    }
  }
}

/** Those that had enough requests to be judged, or none if they are too few. */
function withVolume(monitors: Monitor[], requestsMin: number, hostsMin: number): Monitor[] {
  const judged = monitors.filter((monitor) => monitor.requests >= Math.max(1, requestsMin));
  return judged.length >= hostsMin ? judged : [];
}
