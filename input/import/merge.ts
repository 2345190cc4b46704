import { UserError } from "../../sim/kernel/errors.js";
import { suggest } from "../../sim/scenario/problems.js";
import { namer } from "./draft.js";
import type { Log } from "./log.js";
import type { App, Part, Peer, Upstream, Workload } from "./parts.js";
import type { Parts } from "./read.js";

/** One service, with what each kind of file says of it. */
export interface Service extends Part {
  upstream?: Upstream;
  workload?: Workload;
  app?: App;
  /** Set for what an application calls and no file describes. */
  standsFor?: "database" | "dependency";
  /** The targets of its `app`'s pools and calls, and of its `upstream`'s fallback. */
  targets: Map<object, Service>;
}

/** Kubernetes allows no "_" and no capitals, so names that differ only in those are one. */
function likeness(name: string): string {
  return name.normalize().toLowerCase().replace(/[-_]/g, "");
}

/** How a DNS name in NGINX reaches a workload's pods: through one address for all, or each by its own. */
export function reachOf({ host }: Peer, workload: Workload): "cluster_ip" | "pods" | undefined {
  const [, pod, name, namespace, svc] =
    /^(?:([^.]+-\d+)\.)?([^.]+)(?:\.([^.]+)(\.svc(?:\..*)?)?)?$/.exec(host ?? "") ?? [];
  const isThere = namespace === undefined || namespace === (workload.namespace ?? (svc ? namespace : "default"));
  const front = workload.fronts.find((it) => it.name === name);
  if (!isThere || (!front && name !== workload.name)) return undefined;
  return front && !front.isHeadless && !pod ? "cluster_ip" : "pods";
}

function renamed({ upstreams, workloads, apps }: Parts, renames: Record<string, string>): void {
  const parts = [...upstreams, ...workloads, ...apps, ...apps.flatMap(({ calls }) => calls)];
  const names = [...new Set(parts.flatMap(({ name }) => name ?? []))];
  const unknown = Object.keys(renames).find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new UserError(`--rename: nothing in these files is named "${unknown}".${suggest(unknown, names)}`);
  for (const part of parts)
    if (part.name !== undefined && Object.hasOwn(renames, part.name)) part.name = renames[part.name];
}

/** Joins the parts that describe one service, gives each service a name of its own, and links the calls. */
export function mergeParts(parts: Parts, renames: Record<string, string>, log: Log): Service[] {
  renamed(parts, renames);
  const services = parts.upstreams.map(
    (upstream): Service => ({ name: upstream.name, at: upstream.at, upstream, targets: new Map() }),
  );
  for (const workload of parts.workloads) addWorkload(services, workload, parts.workloads, log);
  const hasOthers = services.length > 0;
  for (const app of parts.apps) {
    const only = app.name === undefined && services.length === 1 && parts.apps.length === 1 ? services[0] : undefined;
    const same = only ?? services.find((service) => !service.app && isNamed(service, app.name ?? ""));
    if (same) same.app = app;
    else services.push({ name: app.name ?? "app", at: app.at, app, targets: new Map() });
    if (!same && hasOthers)
      log.leaveOut(app.at, `No upstream or workload has this application's name, so it is a service apart. ${JOIN}`);
  }
  if (parts.upstreams.length > 0 && !services.some(({ upstream, workload }) => upstream && workload)) {
    for (const { at } of parts.workloads.slice(0, 1))
      log.leaveOut(at, `No upstream leads to any workload, so they are services apart. ${JOIN}`);
  }
  linkFallbacks(services, log);
  linkCalls(services, log);
  const uniqueName = namer();
  for (const service of services) service.name = uniqueName(service.name);
  return services;
}

const JOIN = "`--rename OLD=NEW` joins two by giving them one name.";

function namesOf({ name, workload, app }: Service): string[] {
  const names = [name, workload?.name, app?.name, ...(workload?.fronts.map((front) => front.name) ?? [])];
  return names.flatMap((it) => (it === undefined ? [] : likeness(it)));
}

export function isNamed(service: Service, wanted: string): boolean {
  return namesOf(service).includes(likeness(wanted));
}

function addWorkload(services: Service[], workload: Workload, all: Workload[], log: Log): void {
  const primariesOf = ({ upstream }: Service): Peer[] => upstream?.peers.filter(({ keys }) => !keys.backup) ?? [];
  const leadsTo = (service: Service, target: Workload): boolean =>
    primariesOf(service).length > 0 && primariesOf(service).every((peer) => reachOf(peer, target));
  // An address is better evidence than a name.
  const isNamesake = (service: Service): boolean =>
    service.upstream !== undefined &&
    likeness(service.name) === likeness(workload.name) &&
    !all.some((other) => leadsTo(service, other));
  const [same, ...others] = services.filter(
    (service) => service.upstream && !service.workload && (leadsTo(service, workload) || isNamesake(service)),
  );
  for (const { at } of others)
    log.leaveOut(at, `This leads to the same pods as "${same.name}", but is a service apart.`);
  if (same) {
    same.workload = workload;
    if (same.name === same.upstream?.peers[0]?.host) same.name = workload.name;
    return;
  }
  const isTaken =
    workload.namespace !== undefined &&
    all.some((other) => other.name === workload.name && other.namespace !== workload.namespace);
  services.push({
    name: isTaken ? `${workload.name}.${workload.namespace}` : workload.name,
    at: workload.at,
    workload,
    targets: new Map(),
  });
}

/** A service and all that its requests can go on to. */
export function reachedFrom(service: Service): Set<Service> {
  const reached = new Set([service]);
  for (const { targets } of reached) for (const target of targets.values()) reached.add(target);
  return reached;
}

function linkFallbacks(services: Service[], log: Log): void {
  const byUpstream = new Map(services.map((service) => [service.upstream, service]));
  for (const service of services) {
    const fallback = service.upstream?.fallback;
    const target = fallback?.target && byUpstream.get(fallback.target);
    if (!service.upstream || !fallback || !target) continue;
    if (!reachedFrom(target).has(service)) service.targets.set(fallback, target);
    else {
      log.leaveOut(
        fallback.at,
        "This `error_page` leads back to its own upstream, and calls may not go round in a cycle.",
      );
      service.upstream.fallback = undefined;
    }
  }
  for (const { targets } of services) {
    for (const { upstream } of targets.values()) {
      if (!upstream?.fallback) continue;
      log.leaveOut(
        upstream.fallback.at,
        "Here this `error_page` also catches requests that another one sent. NGINX stops after one.",
      );
    }
  }
}

function linkCalls(services: Service[], log: Log): void {
  const databases = new Map<unknown, Service>();
  const byName = new Map<string, Service>();
  const enrol = (service: Service): void => {
    for (const name of namesOf(service)) if (!byName.has(name)) byName.set(name, service);
  };
  services.forEach(enrol);
  const add = (name: string, { at }: Part, standsFor: Service["standsFor"]): Service => {
    const service: Service = { name, at, standsFor, targets: new Map() };
    services.push(service);
    if (standsFor !== "database") enrol(service);
    return service;
  };
  for (const service of services.filter(({ app }) => app)) {
    for (const pool of service.app?.pools ?? []) {
      const database = databases.getOrInsertComputed(pool.database ?? pool, () => add("database", pool, "database"));
      service.targets.set(pool, database);
    }
    for (const call of service.app?.calls ?? []) {
      const known = byName.get(likeness(call.name));
      const isCycle = known !== undefined && reachedFrom(known).has(service);
      if (isCycle && known !== service)
        log.leaveOut(call.at, "This call would close a cycle, so it goes to a stand-in.");
      service.targets.set(
        call,
        known && !isCycle ? known : add(isCycle ? `${call.name}-dependency` : call.name, call, "dependency"),
      );
    }
  }
}
