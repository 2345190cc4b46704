import { unit } from "../../kernel/random.js";
import { RestartBackoff } from "../../policies/restart-backoff.js";
import { Streak } from "../../policies/streak.js";
import type { KubernetesConfig, ProbeConfig } from "../../scenario/schema/kubernetes.js";
import { Alarm, every } from "../alarm.js";
import { Timeout } from "../stages/timeout.js";
import type { Instance } from "./instance.js";
import { Prober } from "./prober.js";

/** One of the kubelet's probes: a fixed ticker at a random phase, whose ticks are skipped while they do not apply. */
class KubeletProbe {
  readonly streak: Streak;
  private readonly prober: Prober;
  private readonly ticker: Alarm;

  constructor(instance: Instance, config: ProbeConfig, onVerdict: (good: boolean) => void) {
    const { run, stream } = instance.service;
    this.streak = new Streak(config, true);
    this.prober = new Prober(run, instance, instance.zone, stream, [new Timeout(run, config.timeout)], (passed) => {
      if (this.streak.record(passed)) onVerdict(passed);
    });
    this.ticker = every(run.clock, config.period * unit(stream.int32()), config.period, () => {
      const delayMs = config.initial_delay;
      const isDue =
        delayMs === undefined
          ? instance.state === "up"
          : instance.state !== "down" && run.clock.nowMs - instance.startedMs >= delayMs;
      if (isDue && !instance.isRetiring) this.prober.send();
    });
  }

  interrupt(forGood: boolean): void {
    this.prober.cancel();
    if (forGood) this.ticker.cancel();
  }
}

/** What Kubernetes does about one instance: probes, restarts, and the loss of its node. */
export class Pod {
  private readonly backoff = new RestartBackoff();
  private readonly readiness: KubeletProbe | null;
  private readonly liveness: KubeletProbe | null;
  private readonly nodeLoss: Alarm;
  private readonly eviction: Alarm;

  constructor(
    private readonly instance: Instance,
    readonly config: KubernetesConfig,
  ) {
    const { clock } = instance.service.run;
    this.readiness = config.readiness
      ? new KubeletProbe(instance, config.readiness, (good) => instance.setListed(good))
      : null;
    this.liveness = config.liveness ? new KubeletProbe(instance, config.liveness, () => instance.exit()) : null;
    this.eviction = new Alarm(clock, () => instance.service.fleet.evict(instance));
    this.nodeLoss = new Alarm(clock, () => {
      instance.setListed(false);
      this.eviction.setAfter(config.evict_after);
    });
  }

  restartDelayMs(): number {
    return this.backoff.delayMs(this.instance.service.run.clock.nowMs);
  }

  /** Readiness starts as failed, and liveness as passed. */
  onStart(): void {
    this.instance.setListed(false);
    this.readiness?.streak.reset(false);
    this.liveness?.streak.reset(true);
  }

  onServing(isWarm: boolean): void {
    if (this.readiness === null || isWarm) this.instance.setListed(true);
  }

  /** A container's exit is seen at once. A vanished node reports nothing, so its pods stay listed. */
  onStop(forGood: boolean): void {
    this.readiness?.interrupt(forGood);
    this.liveness?.interrupt(forGood);
    if (!this.instance.isDark) this.instance.setListed(false);
    if (forGood) this.forgetNodeLoss();
  }

  onDarkChanged(): void {
    this.forgetNodeLoss();
    if (this.instance.isDark) this.nodeLoss.setAfter(this.config.node_grace);
  }

  private forgetNodeLoss(): void {
    this.nodeLoss.cancel();
    this.eviction.cancel();
  }
}
