import { type Stream, saltOf } from "../../kernel/random.js";
import type { Tally } from "../../metrics/tally.js";
import { configsOf } from "../../scenario/graph.js";
import type { Service as ServiceSpec } from "../../scenario/scenario.js";
import type { ServiceConfig } from "../../scenario/schema/service.js";
import type { Instance } from "../instance/instance.js";
import { Program } from "../instance/program.js";
import { ReverseProxy } from "../proxy/proxy.js";
import { needsNoProxy, Rota } from "../proxy/rota.js";
import { Consumers } from "../queue/consumers.js";
import type { Run } from "../run.js";
import type { Scope } from "../scope.js";
import type { Below } from "../stage.js";
import { Connections } from "./connections.js";
import { Fleet } from "./fleet.js";
import { Slots } from "./slots.js";

/** A service as its callers find it: its proxies, and the instances that they know of. */
export class Service {
  readonly config: ServiceSpec;
  readonly tally: Tally;
  readonly slots: Slots;
  readonly fleet: Fleet;
  readonly connections = new Connections(this);
  readonly consumers: Consumers;
  /** The instances that have started at least once and are not being retired. */
  readonly members = new Set<Instance>();
  readonly proxies = new Set<ReverseProxy>();
  /** Takes the place of proxies, if it needs none. */
  readonly rota: Rota | null;
  /** By endpoint: what a `call` to it says. */
  readonly calls: string[];
  readonly probeEndpoint: number;
  /** For draws that belong to no request. */
  readonly stream: Stream;
  readonly id: number;
  readonly errorSalt: number;
  private readonly programs = new Map<ServiceConfig, Program>();
  private shared: Below[] | null = null;
  private sidecarsMade = 0;

  constructor(
    readonly run: Run,
    readonly name: string,
  ) {
    this.config = run.scenario.services[name];
    this.calls = [name, ...Object.keys(this.config.endpoints ?? {}).map((endpoint) => `${name}/${endpoint}`)];
    this.probeEndpoint = this.calls.length;
    this.stream = run.stream(`service/${name}`);
    this.id = this.stream.int32();
    this.errorSalt = saltOf(`${name} errors`);
    this.slots = new Slots(run, name);
    this.tally = this.slots.tally;
    for (const config of configsOf(run.scenario, name)) this.programs.set(config, new Program(run, name, config));
    this.rota = needsNoProxy(run.scenario, name) ? new Rota(run) : null;
    this.consumers = new Consumers(run);
    this.fleet = new Fleet(this);
  }

  programOf(config: ServiceConfig): Program {
    return this.programs.get(config) as Program;
  }

  endpointIndex(endpoint: string | null): number {
    return endpoint === null ? 0 : this.calls.indexOf(`${this.name}/${endpoint}`);
  }

  /** The tops of the proxies that a calling process may use. */
  proxiesFor(scope: Scope): Below[] {
    const { count } = this.config.proxy;
    if (count !== "per_caller") {
      this.shared ??= Array.from(
        { length: count },
        (_, index) => new ReverseProxy(this.run.scope, this, String(index)).top,
      );
      return this.shared;
    }
    const sidecar = scope.sidecars.getOrInsertComputed(
      this,
      () => new ReverseProxy(scope, this, `sidecar ${this.sidecarsMade++}`),
    );
    return [sidecar.top];
  }

  onServing(instance: Instance): void {
    if (!this.members.has(instance) && !instance.isRetiring) {
      this.members.add(instance);
      this.rota?.instances.push(instance);
      for (const proxy of this.proxies) proxy.add(instance, instance.startedMs < 0 ? "initial" : "added");
    }
    this.fleet.onChange();
  }

  onListed(instance: Instance): void {
    for (const proxy of this.proxies) proxy.setListed(instance);
    instance.offerWorkers();
    this.fleet.onChange();
  }

  onStopped(instance: Instance): void {
    this.connections.dropAll(instance);
    this.fleet.onStopped(instance);
  }

  onRetiring(instance: Instance): void {
    this.members.delete(instance);
    for (const proxy of this.proxies) proxy.remove(instance);
  }
}
