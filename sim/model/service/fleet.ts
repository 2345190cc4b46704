import { INSTANCES } from "../../metrics/server-figures.js";
import { rollingStep } from "../../policies/rolling-update.js";
import { type Place, placesOf, victimsAmong } from "../../scenario/placement.js";
import type { EventOf } from "../../scenario/scenario.js";
import type { ServiceConfig } from "../../scenario/schema/service.js";
import { Alarm } from "../alarm.js";
import type { Strike } from "../instance/faults.js";
import { Instance } from "../instance/instance.js";
import { pickSurplus, placeMore } from "./scheduler.js";
import type { Service } from "./service.js";

/** A retiring instance is looked at this often, and so stays long enough for requests that are on their way to it. */
const DRAIN_CHECK_MS = 1000;

/** Keeps a service at the wanted number of instances of the wanted version, as a Deployment does. */
export class Fleet {
  /** What is asked for, whether or not it is ready. */
  replicas = 0;
  /** In order of creation, without those that are retiring. */
  readonly instances = new Set<Instance>();
  private readonly retiring = new Map<Instance, Alarm>();
  private version = 0;
  /** The present version, by group. */
  private configs: ServiceConfig[];
  private rollout: EventOf<"deploy"> | null = null;
  /** Faults on whole zones, which instances started there meanwhile get too. */
  private readonly zoneStrikes = new Map<Strike, number>();
  private readonly reconciler: Alarm;
  private readonly readyCheck: Alarm;

  constructor(private readonly service: Service) {
    const { clock } = service.run;
    this.configs = service.config.groups.map(({ config }) => config);
    this.reconciler = new Alarm(clock, () => this.reconcile());
    this.readyCheck = new Alarm(clock, () => this.reconcile());
  }

  /** Brings up the instances of time 0. */
  begin(): void {
    for (const place of placesOf(this.service.run.scenario, this.service.name)) this.create(place).beginWarm();
    this.replicas = this.instances.size;
  }

  scaleTo(replicas: number): void {
    this.replicas = replicas;
    this.reconcile();
  }

  deploy(event: EventOf<"deploy">): void {
    this.version++;
    this.configs = event.configs;
    this.rollout = event;
    this.reconcile();
  }

  /** A pod on a lost node is deleted, and only then replaced. */
  evict(instance: Instance): void {
    this.retire(instance);
    this.reconcile();
  }

  strike(strike: Strike): void {
    const { event } = strike;
    for (const instance of this.victimsOf(strike, this.everyInstance())) instance.strike(strike);
    if (event.zone && !event.instance && event.share === undefined)
      this.zoneStrikes.set(strike, this.service.run.clock.nowMs);
  }

  lift(strike: Strike): void {
    this.zoneStrikes.delete(strike);
    for (const instance of this.everyInstance()) instance.lift(strike);
  }

  onChange(): void {
    if (this.rollout !== null) this.reconciler.setSoon();
  }

  onStopped(instance: Instance): void {
    this.onChange();
    if (instance.state !== "gone") return;
    this.retiring.get(instance)?.cancel();
    this.retiring.delete(instance);
    this.service.slots.giveBack(instance.slot);
  }

  /** Ends every instance, for good. */
  close(): void {
    this.rollout = null;
    this.replicas = 0;
    this.reconciler.cancel();
    this.readyCheck.cancel();
    for (const instance of [...this.instances]) this.retire(instance);
    for (const instance of [...this.retiring.keys()]) instance.dispose();
  }

  private everyInstance(): Instance[] {
    return [...this.instances, ...this.retiring.keys()].sort((a, b) => a.index - b.index);
  }

  private victimsOf({ event }: Strike, instances: Instance[]): Instance[] {
    return victimsAmong(this.service.run.scenario, event, this.service.name, instances);
  }

  private reconcile(): void {
    const old = [...this.instances].filter(({ version }) => version !== this.version);
    const fresh = [...this.instances].filter(({ version }) => version === this.version);
    for (const instance of pickSurplus(fresh, Math.max(0, fresh.length - this.replicas))) this.retire(instance);
    if (old.length === 0 || this.rollout === null) {
      this.rollout = null;
      this.add(fresh, this.replicas - fresh.length);
      return;
    }
    const { nowMs } = this.service.run.clock;
    const { min_ready } = this.rollout;
    const readyInMs = fresh
      .filter((instance) => instance.isReady && !instance.isRetiring)
      .map(({ readyChangedMs }) => readyChangedMs + min_ready - nowMs);
    const pendingMs = readyInMs.filter((ms) => ms > 1e-6);
    const { add, remove } = rollingStep(this.replicas, this.rollout, {
      old: old.length,
      oldAvailable: old.filter(({ isReady }) => isReady).length,
      fresh: Math.min(fresh.length, this.replicas),
      freshAvailable: readyInMs.length - pendingMs.length,
    });
    this.add(fresh, add);
    for (const instance of pickSurplus(old, remove)) this.retire(instance);
    if (add + remove > 0) this.reconciler.setSoon();
    if (pendingMs.length > 0) this.readyCheck.setAfter(pendingMs.reduce((a, b) => Math.min(a, b)));
  }

  private add(present: Instance[], count: number): void {
    if (count <= 0) return;
    const { run, config } = this.service;
    for (const place of placeMore(run.scenario, config, present, count, this.lostZones())) {
      const instance = this.create(place);
      const strikes = [...this.zoneStrikes.keys()].filter((strike) => this.victimsOf(strike, [instance]).length > 0);
      instance.begin(strikes);
    }
  }

  /** Kubernetes schedules nothing onto nodes that it knows to be gone. Nothing else knows. */
  private lostZones(): Set<number> {
    const { run, config } = this.service;
    const graceMs = config.kubernetes?.node_grace ?? Infinity;
    const known = [...this.zoneStrikes].filter(
      ([{ event }, sinceMs]) => event.do === "blackhole" && run.clock.nowMs - sinceMs >= graceMs - 1e-6,
    );
    const here = known.filter(
      ([{ event }]) => (event.service ?? this.service.name) === this.service.name && event.group === undefined,
    );
    return new Set(here.flatMap(([{ event }]) => event.zone ?? []).map((zone) => run.scenario.zones.indexOf(zone)));
  }

  private create({ zone, group }: Omit<Place, "index">): Instance {
    const { service } = this;
    const instance = new Instance(service, service.slots.take(zone, group), this.configs[group], this.version);
    this.instances.add(instance);
    service.consumers.seat(instance);
    service.tally.gauge(INSTANCES, this.instances.size);
    return instance;
  }

  /** Takes an instance out of rotation, and lets it finish what it has. */
  private retire(instance: Instance): void {
    const { run, tally } = this.service;
    this.instances.delete(instance);
    tally.gauge(INSTANCES, this.instances.size);
    instance.isRetiring = true;
    this.service.onRetiring(instance);
    if (instance.serving === null) {
      instance.dispose();
      return;
    }
    const killMs = run.clock.nowMs + (instance.pod?.config.termination_grace ?? Infinity);
    const checkLater = (): void => check.setAfter(Math.min(DRAIN_CHECK_MS, killMs - run.clock.nowMs));
    const check = new Alarm(run.clock, () => {
      if (instance.serving?.isIdle || run.clock.nowMs >= killMs - 1e-6) instance.dispose();
      else checkLater();
    });
    this.retiring.set(instance, check);
    checkLater();
  }
}
