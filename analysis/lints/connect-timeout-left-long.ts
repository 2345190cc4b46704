import { formatTime } from "../../sim/scenario/units.js";
import type { Subject, Warning } from "./rule.js";
import { servicesOf } from "./services.js";

const LONG_MS = 30_000;

export function* connectTimeoutLeftLong({ scenario }: Subject): Iterable<Warning> {
  for (const { name, service, at } of servicesOf(scenario)) {
    const { connect_timeout: connectMs = 0, timeout: timeoutMs = Infinity } = service.proxy;
    if (connectMs < LONG_MS || connectMs <= timeoutMs) continue;
    yield {
      path: [...at, "proxy", "timeout"],
      message:
        `The ${formatTime(timeoutMs)} \`timeout\` only begins once a connection is up. An attempt on a host of ` +
        `"${name}" that has vanished still waits out the ${formatTime(connectMs)} connect timeout. Set ` +
        "`connect_timeout` too; a second is plenty inside a region.",
    };
  }
}
