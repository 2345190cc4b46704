import { unit } from "../../kernel/random.js";
import { Behavior } from "../../policies/autoscale/behavior.js";
import { combineProposals, proposeByAverage, proposeByUtilisation } from "../../policies/autoscale/proposal.js";
import type { AutoscaleConfig } from "../../scenario/schema/kubernetes.js";
import { every } from "../alarm.js";
import { MetricsServer, type Resource } from "./metrics-server.js";
import type { Service } from "./service.js";

const DEFAULT_CPU_TARGET = 0.8;

/** Runs the HorizontalPodAutoscaler on a service. Scrapes and syncs each keep their own random phase. */
export function startAutoscaler(service: Service, config: AutoscaleConfig): void {
  const { run, fleet } = service;
  const { clock } = run;
  const stream = run.stream(`autoscaler/${service.name}`);
  const server = new MetricsServer(config.metric_resolution);
  const behavior = new Behavior(config, 0, fleet.replicas);
  const named = (["cpu", "memory", "busy"] as const).flatMap((resource) =>
    config[resource] === undefined ? [] : [{ resource, share: config[resource] }],
  );
  const targets: { resource: Resource; share: number }[] =
    named.length > 0 || config.backlog ? named : [{ resource: "cpu", share: DEFAULT_CPU_TARGET }];
  const tolerance = {
    up: config.behavior?.scale_up.tolerance ?? config.tolerance,
    down: config.behavior?.scale_down.tolerance ?? config.tolerance,
  };
  let backlog: number | null = null;

  function scrape(): void {
    server.scrape(fleet.instances, clock.nowMs);
    backlog = service.consumers.backlog;
  }

  function propose(current: number): number | null {
    const proposals = targets.map(({ resource, share }) => {
      const pods = [...fleet.instances].map((instance) => server.sampleOf(instance, resource, clock.nowMs));
      return proposeByUtilisation(current, pods, Math.round(share * 1e6) / 1e4, tolerance);
    });
    if (config.backlog)
      proposals.push(backlog === null ? null : proposeByAverage(current, backlog, config.backlog, tolerance));
    return combineProposals(current, proposals);
  }

  function sync(): void {
    const current = fleet.replicas;
    // As in Kubernetes, scaling to 0 by hand switches the autoscaler off.
    if (current === 0) return;
    const bounded = Math.min(Math.max(current, config.min), config.max);
    const proposal = bounded === current ? propose(current) : null;
    const replicas = proposal === null ? bounded : behavior.decide(clock.nowMs, current, proposal);
    if (replicas !== current) fleet.scaleTo(replicas);
  }

  for (const [periodMs, action] of [
    [config.metric_resolution, scrape],
    [config.sync_period, sync],
  ] as const) {
    const ticker = every(clock, periodMs * unit(stream.int32()), periodMs, action);
    run.scope.onClose(() => ticker.cancel());
  }
}
