import type { Position } from "../../source.js";
import { defined } from "../draft.js";
import type { Log } from "../log.js";
import { type ErrorPage, errorPageOf } from "./forms.js";
import type { Route } from "./routes.js";
import { locationFor, type Scope } from "./scope.js";
import { isOn, setting } from "./settings.js";

export interface Fallback {
  keys: { on: number[]; intercept_errors?: true };
  at: Position;
  /** The key of the upstream that it calls. Without one NGINX serves a page of its own. */
  call?: string;
}

/** The `error_page` that turns a route's failures into successes. One that keeps an error status changes nothing. */
export function fallbackOf(route: Route, routeAt: ReadonlyMap<Scope, Route>, log: Log): Fallback | undefined {
  const intercepts = isOn(setting(route, "intercept_errors"));
  const ownStatuses = [502, 504, 503, 500, Number(route.scope.one("limit_req_status")?.args[0])];
  const claimed = new Set<number>();
  const byTarget = new Map<string | undefined, Fallback>();
  for (const directive of route.scope.all("error_page")) {
    const page = errorPageOf(directive);
    const fresh = [...new Set(page.statuses)].filter((status) => !claimed.has(status));
    for (const status of fresh) claimed.add(status);
    const on = fresh.filter((status) => (intercepts ? status >= 400 : ownStatuses.includes(status)));
    const rescue = on.length > 0 ? rescueOf(page, directive.at, route, routeAt, log) : undefined;
    if (!rescue) continue;
    const same = byTarget.get(rescue.call);
    const keys = defined({ on: [...(same?.keys.on ?? []), ...on], intercept_errors: intercepts || undefined });
    byTarget.set(rescue.call, { ...rescue, keys, at: same?.at ?? directive.at });
  }
  const weight = ({ keys }: Fallback): number => keys.on.filter((status) => status >= 500).length;
  const [kept, ...others] = [...byTarget.values()].sort((a, b) => weight(b) - weight(a));
  for (const { at } of others)
    log.leaveOut(at, `A proxy has one \`error_page\`: that on line ${kept.at.line} is kept.`);
  return kept;
}

function rescueOf(
  { answer, target }: ErrorPage,
  at: Position,
  { scope }: Route,
  routeAt: ReadonlyMap<Scope, Route>,
  log: Log,
): { call?: string } | undefined {
  const omit = (why: string): undefined => void log.leaveOut(at, `This \`error_page\` ${why}.`);
  if (target.includes("$") && !target.startsWith("/")) return omit("leads to a place that depends on the request");
  if (!/^[@/]/.test(target)) return omit("redirects the client, which still counts as a failure");
  const location = locationFor(scope.enclosing("server") ?? scope, target);
  if (!location && target.startsWith("@")) return omit("names a location that is not in these files");
  const call = location && routeAt.get(location)?.key;
  if (answer === "error" || Number(answer) >= 400) {
    return omit(
      `keeps an error status, so it is no fallback${call ? "; the load that it sends on is not modelled" : ""}`,
    );
  }
  const returned = location?.own("return")[0]?.args[0];
  const status = answer === "target" ? Number(returned ?? 200) : answer;
  // `return URL` has no number, and redirects.
  if (!(status < 300) || Number(returned) >= 400) return omit("ends in a redirect or an error, so it is no fallback");
  const passesOn = location?.directive.block?.some(({ name }) => /_pass$|^try_files$|^rewrite$/.test(name));
  if (call === undefined && passesOn && returned === undefined) return omit("leads on to a place that is not known");
  return { call };
}
