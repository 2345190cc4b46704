import { formatTime } from "../../sim/scenario/units.js";
import type { Subject, Warning } from "./rule.js";
import { servicesOf } from "./services.js";

const LONG_MS = 10_000;

export function* probeWaitsOnHang({ scenario }: Subject): Iterable<Warning> {
  for (const { name, service, at } of servicesOf(scenario)) {
    const { health_check: check, timeout: proxyTimeoutMs } = service.proxy;
    const timeoutMs = check?.timeout ?? proxyTimeoutMs;
    if (!check || timeoutMs === undefined || timeoutMs <= Math.max(LONG_MS, check.interval)) continue;
    const whose = check.timeout === undefined ? "has no timeout of its own, so it waits the proxy's" : "waits";
    yield {
      path: [...at, "proxy", "health_check", "timeout"],
      message:
        `The probe of "${name}" ${whose} ${formatTime(timeoutMs)} for a hung instance, which keeps its traffic for up ` +
        `to ${formatTime(check.fails * (check.interval + timeoutMs))} and not the ` +
        `${formatTime(check.fails * check.interval)} that the interval suggests. Set \`health_check.timeout\` to a ` +
        "second or two.",
    };
  }
}
