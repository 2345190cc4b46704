import { instancesMaxOf } from "../../sim/scenario/placement.js";
import { formatNumber, plural } from "../report/format.js";
import type { Subject, Warning } from "./rule.js";
import { servicesOf } from "./services.js";

export function* outlierCannotEject({ scenario }: Subject): Iterable<Warning> {
  for (const { name, service, at } of servicesOf(scenario)) {
    const { outlier } = service.proxy;
    const instances = instancesMaxOf(scenario, name);
    if (!outlier || outlier.always_eject_one_host || instances === 0) continue;
    if (100 / instances <= outlier.max_ejection_percent) continue;
    yield {
      path: [...at, "proxy", "outlier", "max_ejection_percent"],
      message:
        `Outlier detection never ejects anything from "${name}": one of ${plural(instances, "instance")} is ` +
        `${formatNumber(100 / instances)}%, and \`max_ejection_percent\` allows ${outlier.max_ejection_percent}%. ` +
        `Raise it to at least ${Math.ceil(100 / instances)}, or set \`always_eject_one_host: true\`.`,
    };
  }
}
