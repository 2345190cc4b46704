import { mean } from "../capacity/arithmetic.js";
import { averageOf } from "../capacity/limits.js";
import { formatBytes, formatNumber } from "../report/format.js";
import type { Subject, Warning } from "./rule.js";

export function* workersOutgrowMemory({ demand }: Subject): Iterable<Warning> {
  for (const [name, { peak }] of demand.services) {
    const { group, parts } = peak.groups[0];
    const { memory, workers } = group.config;
    const { count, max_conns } = peak.service.proxy;
    if (memory?.limit === undefined || workers === undefined) continue;
    const admitted = (count !== "per_caller" && (group.max_conns ?? max_conns ?? 0) * count) || Infinity;
    const eachBytes = mean(memory.per_request) * averageOf(parts, ({ size }) => size);
    const fitting = Math.floor((memory.limit - memory.base) / eachBytes + 1e-9);
    if (!(Math.min(workers, admitted) > fitting)) continue;
    yield {
      path: ["services", name, "workers"],
      message:
        `${formatNumber(workers)} workers at ${formatBytes(eachBytes)} a request need ` +
        `${formatBytes(memory.base + workers * eachBytes)} with the base, and the limit of "${name}" is ` +
        `${formatBytes(memory.limit)}. Under overload it is killed before a request ever queues. Lower \`workers\` to ` +
        `${formatNumber(fitting)} or fewer, or raise \`memory.limit\`.`,
    };
  }
}
