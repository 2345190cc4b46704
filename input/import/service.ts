import type { Latency } from "../traffic/index.js";
import { Block, type Draft, defined, guessed, type Keys, Leaf, namer, noted, timeText } from "./draft.js";
import type { Log } from "./log.js";
import { reachOf, type Service } from "./merge.js";
import type { Peer, Upstream, Workload } from "./parts.js";

const TIME_GUESS = { p50: "50ms", p99: "250ms" };
const QUERY_GUESS = { p50: "5ms", p99: "25ms" };
/** Limits that are not known are guessed too high to bind, so that no guess makes up a failure. */
const WORKERS_GUESS = 1000;
const CONNECTIONS_GUESS = 10_000;

/** A service as the scenario writes it. `measured` is its latency in a traffic file. */
export function serviceBlock(
  service: Service,
  measured: { latency: Latency; file: string } | undefined,
  hasZones: boolean,
  log: Log,
): Block {
  const { upstream, workload, app, standsFor } = service;
  const remark = `as measured in ${measured?.file}, so with queueing and any calls in it`;
  const time = measured
    ? guessed(measured.latency, remark)
    : guessed(standsFor === "database" ? QUERY_GUESS : TIME_GUESS, "how long a request takes when nothing is queued");
  const isHidden =
    upstream?.peers.some((peer) => !peer.keys.backup && workload && reachOf(peer, workload) === "cluster_ip") ?? false;
  const probesWait = workload?.httpProbeAt && app?.keys.workers && app.sharesPort;
  const keys: Keys = {
    instances: instancesOf(service, isHidden, log),
    zone: standsFor && hasZones ? guessed("none", "where it runs; `none` is outside every zone's fault") : undefined,
    workers: guessed(WORKERS_GUESS, "requests that one instance works on at once"),
    ...app?.keys,
    ...workOf(service, time),
    max_connections:
      standsFor === "database"
        ? guessed(CONNECTIONS_GUESS, "what the database accepts; PostgreSQL's default is 100")
        : undefined,
    health: probesWait
      ? new Block({
          steps: [noted({ wait: "1ms" }, workload.httpProbeAt, "an HTTP probe waits for one of Tomcat's threads")],
        })
      : undefined,
    ...workload?.keys,
    proxy: upstream
      ? proxyOf(service, upstream, isHidden, log)
      : workload &&
        noted({ balance: "random" }, workload.fronts[0]?.at ?? workload.at, "as a Kubernetes Service picks a pod"),
  };
  return new Block(keys, { from: service.at });
}

function instancesOf({ upstream, workload, standsFor }: Service, isHidden: boolean, log: Log): Draft {
  if (!upstream) return workload?.replicas ?? guessed(1, standsFor ? "how many serve it" : "how many copies run");
  if (upstream.isDynamic) return workload?.replicas ?? guessed(2, "its servers are not in these files", upstream.at);
  const uniqueName = namer();
  const groupOf = ({ label, host, at, keys }: Peer, isCounted: boolean = host === undefined): Leaf =>
    isCounted
      ? noted({ name: uniqueName(label), ...keys }, at)
      : new Leaf(
          { name: uniqueName(label), count: 1, ...keys },
          { from: at, remark: "how many addresses this name has" },
          ["count"],
        );
  const primaries = upstream.peers.filter(({ keys }) => !keys.backup);
  const backups = upstream.peers.filter(({ keys }) => keys.backup);
  if (primaries.length === 0)
    return [noted({ count: 0 }, upstream.at, "every primary server is down"), ...backups.map((it) => groupOf(it))];
  if (!workload) return upstream.peers.map((peer) => groupOf(peer));
  if (primaries.length > 1 && primaries.length === workload.replicas.value) {
    return upstream.peers.map((peer) => groupOf(peer, !peer.keys.backup || peer.host === undefined));
  }
  return podsOf(
    primaries,
    workload,
    isHidden,
    log,
    backups.map((it) => groupOf(it)),
  );
}

/** The workload knows how many pods there are, and the first `server` line how NGINX treats them. */
function podsOf([first, ...rest]: Peer[], workload: Workload, isHidden: boolean, log: Log, backups: Leaf[]): Draft {
  const { replicas } = workload;
  if (rest.length > 0)
    log.leaveOut(
      first.at,
      `These ${rest.length + 1} servers give way to the workload's ${replicas.value} pods, all with this line's parameters.`,
    );
  else if (!isHidden && workload.fronts.length === 0) {
    log.leaveOut(
      first.at,
      "NGINX is taken to see each pod, as through a headless Service. Import the Service too, in case it is not one.",
    );
  }
  if (isHidden && first.keys.max_conns)
    log.leaveOut(first.at, "`max_conns=` caps the Service as a whole, and a proxy has only a cap for each instance.");
  const keys = isHidden ? {} : first.keys;
  if (backups.length === 0 && Object.keys(keys).length === 0) return replicas;
  const remark = Object.keys(keys).length > 0 ? `its other keys: ${first.at.file}:${first.at.line}` : undefined;
  return [noted({ count: replicas.value, ...keys }, replicas.note.from, remark), ...backups];
}

/** What NGINX can only do to servers that it sees one by one. */
const PER_SERVER = ["count", "balance", "consistent", "inflight", "slow_start", "next_upstream", "health_check"];

function proxyOf({ targets }: Service, upstream: Upstream, isHidden: boolean, log: Log): Block {
  const { fallback, proxy, proxyAt } = upstream;
  const keys: Keys = {
    ...proxy,
    fallback: fallback && noted(defined({ ...fallback.keys, call: targets.get(fallback)?.name }), fallback.at),
  };
  if (isHidden) {
    const { at } = upstream.peers[0];
    log.leaveOut(
      at,
      "This is a Service's one address, so NGINX can neither choose, check nor skip a pod: its balancing, checks and next upstream are left out.",
    );
    for (const key of PER_SERVER) keys[key] = undefined;
    keys.balance = noted("random", at, "as a Kubernetes Service picks a pod");
    keys.max_fails = noted(0, at, "NGINX sees one address");
    keys.next_upstream = noted(false, at, "NGINX sees one address");
  }
  return new Block(keys, { from: proxyAt, remark: upstream.proxyRemark });
}

const CPU_GUESS_MS = 5;

function workOf({ workload, app, targets }: Service, time: Leaf): Keys {
  if (!workload && !app?.pools.length && !app?.calls.length) return { time };
  const uniqueName = namer();
  const own = (name: string, kind: string, { value, note }: Leaf): Leaf =>
    new Leaf({ name: uniqueName(name), [kind]: value }, note, [kind]);
  // A pod with a sliver of a core must still carry the guessed traffic.
  const cpu = workload && guessed(timeText(Math.min(CPU_GUESS_MS, 25 * workload.cores)), "the CPU time of one request");
  const steps: Draft[] = [...(cpu ? [own("compute", "cpu", cpu)] : []), own("wait", "wait", time)];
  const poolName = namer();
  const pools: Keys = {};
  const chance = guessed("100%", "the share of requests that make this call");
  for (const pool of app?.pools ?? []) {
    const [name, to] = [poolName(pool.name), noted(targets.get(pool)?.name, pool.at)];
    pools[name] = new Block({ to, ...pool.keys }, { from: pool.at });
    steps.push(new Block({ name: noted(uniqueName(name), pool.at), call: to, pool: noted(name, pool.at), chance }));
  }
  for (const call of app?.calls ?? []) {
    steps.push(
      new Block({
        name: noted(uniqueName(call.name), call.at),
        call: noted(targets.get(call)?.name, call.at),
        chance,
        ...call.keys,
      }),
    );
  }
  return { steps, pools: app?.pools.length ? new Block(pools) : undefined };
}
