import type { Log } from "../log.js";
import { familyOf } from "./forms.js";
import type { Directive } from "./parse.js";
import type { Route } from "./routes.js";
import type { Scope } from "./scope.js";

const ROUTING = "requests that it answers or sends elsewhere are not told apart";
const SUBREQUEST = "the extra request is not made";
const SLOW_CLIENTS = "responses have no size, and reach the client at once";
const BYPASS = "every idempotent request can use the cache";

/** Directives that change what happens under load, what the model does instead, and the value that is harmless. */
const EFFECTS: Record<string, [instead: string, harmless?: string]> = {
  worker_connections: ["NGINX never runs out of connections"],
  stream: ["TCP and UDP proxies are not imported"],
  mail: ["mail proxies are not imported"],
  keepalive: ["opening a connection takes no time, and a reused one never fails"],
  sticky: ["requests belong to no session"],
  ntlm: ["requests belong to no session"],
  limit_conn: ["there is no cap on a client's open requests"],
  limit_req_dry_run: ["a limit on a dry run holds nothing back", "off"],
  limit_rate: [SLOW_CLIENTS, "0"],
  if: [ROUTING],
  rewrite: [ROUTING],
  return: [ROUTING],
  try_files: [ROUTING],
  limit_except: [ROUTING],
  auth_request: [SUBREQUEST, "off"],
  mirror: [SUBREQUEST, "off"],
  post_action: [SUBREQUEST],
  ssi: [SUBREQUEST, "off"],
  slice: [SUBREQUEST, "0"],
  add_before_body: [SUBREQUEST, ""],
  add_after_body: [SUBREQUEST, ""],
  recursive_error_pages: ["a fallback that fails is not caught again", "off"],
  "*_send_timeout": ["requests have no body, and are sent at once"],
  "*_limit_rate": [SLOW_CLIENTS, "0"],
  "*_buffering": [SLOW_CLIENTS, "on"],
  "*_request_buffering": ["a request can be sent again even while its body would still be arriving", "on"],
  "*_ignore_client_abort": ["the proxy gives an attempt up when its client leaves", "off"],
  "*_store": ["responses are not kept as files", "off"],
  "*_cache_min_uses": ["the first response is stored", "1"],
  "*_cache_bypass": [BYPASS],
  "*_no_cache": [BYPASS],
  "*_cache_methods": [BYPASS],
  "*_cache_purge": ["entries leave by age, or by a `flush` event"],
  "*_cache_revalidate": ["a refresh costs as much as a miss", "off"],
};

export function listUnmodelled(directives: Directive[] | undefined, log: Log): void {
  for (const { name, args, at } of directives ?? []) {
    const family = familyOf(name);
    if (!Object.hasOwn(EFFECTS, family)) continue;
    const [instead, harmless] = EFFECTS[family];
    if (harmless === undefined || args[0].toLowerCase() !== harmless) log.leaveOut(at, `\`${name}\`: ${instead}.`);
  }
}

/** Only the blocks that proxied requests pass through matter. */
export function listUnmodelledAround(routes: Route[], log: Log): void {
  const seen = new Set<Scope>();
  for (const route of routes) {
    for (let scope: Scope | undefined = route.scope; scope && !seen.has(scope); scope = scope.parent) {
      seen.add(scope);
      listUnmodelled(scope.directive.block, log);
      for (const child of scope.children) listUnmodelled(child.own("try_files"), log);
    }
  }
}
