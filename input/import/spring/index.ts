import { basename, dirname, resolve } from "node:path";
import { group } from "d3-array";
import { type Log, startOf } from "../log.js";
import type { App } from "../parts.js";
import type { Layer } from "./files.js";
import { callsOf, listOtherModules } from "./resilience4j.js";
import { poolsOf, tomcatOf } from "./server.js";
import { Settings } from "./settings.js";

export interface SpringFile {
  file: string;
  layers: Layer[];
}

export function isSpring(layers: Layer[]): boolean {
  const prefix =
    /^(?:spring|resilience4j|server(?:tomcat|port|jetty|undertow|servlet|shutdown)|management(?:endpoint|server))/;
  return layers.some((layer) => layer.keys().some((key) => prefix.test(key)));
}

/** `profiles` takes the place of `spring.profiles.active`. */
export function readSpring(files: SpringFile[], profiles: string[] | undefined, log: Log): App[] {
  const nameOf = ({ layers }: SpringFile): string | undefined =>
    new Settings(layers, log).text("spring.application.name");
  const named = files.filter((file) => nameOf(file) !== undefined);
  const folderOf = ({ file }: SpringFile): string => resolve(dirname(file));
  // A file without a name belongs to the application in its folder; a profile's file also to the only one there is.
  const appOf = (file: SpringFile): string | undefined => {
    const near = named.find((other) => folderOf(other) === folderOf(file));
    const only = new Set(named.map(nameOf)).size === 1 ? named[0] : undefined;
    const owner = named.includes(file) ? file : (near ?? (profileOf(file) ? only : undefined));
    return owner ? `name ${nameOf(owner)}` : folderOf(file);
  };
  return [...group(files, appOf).values()].map((own) => appFrom(own, profiles, log));
}

function profileOf({ file }: SpringFile): string | undefined {
  return /^application-(.+)\.(?:ya?ml|properties)$/i.exec(basename(file))?.[1];
}

function appFrom(files: SpringFile[], profiles: string[] | undefined, log: Log): App {
  const settings = new Settings(activeLayers(files, profiles, log), log);
  const at = settings.find("spring.application.name")?.at ?? startOf(files[0].file);
  listUnmodelled(settings);
  listOtherModules(settings);
  const port = settings.text("management.server.port");
  return {
    name: settings.text("spring.application.name"),
    at,
    keys: tomcatOf(settings, at),
    sharesPort: port === undefined || port === (settings.text("server.port") ?? "8080"),
    pools: poolsOf(settings),
    calls: callsOf(settings),
  };
}

/** From the weakest to the strongest: a profile's file beats the plain one, and properties beat YAML. */
function activeLayers(files: SpringFile[], profiles: string[] | undefined, log: Log): Layer[] {
  const strength = (file: SpringFile): number =>
    2 * Number(profileOf(file) !== undefined) + Number(/\.properties$/i.test(file.file));
  const conditionOf = (layer: Layer) =>
    new Settings([layer], log).find("spring.config.activate.on-profile", "spring.profiles");
  const plain = files.filter((file) => !profileOf(file)).sort((a, b) => strength(a) - strength(b));
  const base = new Settings(
    plain.flatMap(({ layers }) => layers.filter((layer) => !conditionOf(layer))),
    log,
  );
  const listed = (key: string): string[] =>
    base
      .text(key)
      ?.split(",")
      .map((name) => name.trim())
      .filter(Boolean) ?? [];
  const ofFiles = [...new Set(files.flatMap((file) => profileOf(file) ?? []))];
  // Naming one profile's file asks for that profile. Of several, as a shell's * gives, the files' own choice holds.
  const chosen =
    profiles ??
    (ofFiles.length === 1
      ? [...listed("spring.profiles.active").filter((it) => it !== ofFiles[0]), ...ofFiles]
      : listed("spring.profiles.active"));
  const active = [...listed("spring.profiles.include"), ...(chosen.length > 0 ? chosen : ["default"])].flatMap(
    (name) => [name, ...listed(`spring.profiles.group.${name}`)],
  );

  const rank = (file: SpringFile): number => active.lastIndexOf(profileOf(file) ?? "");
  return files
    .toSorted((a, b) => rank(a) - rank(b) || strength(a) - strength(b))
    .flatMap((file) => {
      const isInactive = profileOf(file) !== undefined && rank(file) < 0;
      return file.layers.filter((layer) => {
        const condition = conditionOf(layer);
        if (!isInactive && (!condition || holds(condition.text, active))) return true;
        log.leaveOut(
          condition?.at ?? startOf(file.file),
          "The profile of these settings is not active. `--profile` chooses.",
        );
        return false;
      });
    });
}

/** A list of profile expressions such as `prod & !(eu | us)`, reduced from the innermost brackets outwards. */
function holds(expression: string, active: string[]): boolean {
  const flat = (text: string): boolean =>
    text
      .split(/[|,]/)
      .some((all) => all.split("&").every((term) => term.endsWith("1") !== (term.split("!").length % 2 === 0)));
  let text = expression
    .slice(0, 1000)
    .replace(/[^\s!&|,()]+/g, (name) => (active.includes(name) ? "1" : "0"))
    .replace(/\s/g, "");
  while (/\([^()]*\)/.test(text))
    text = text.replace(/\(([^()]*)\)/g, (_, inner: string) => String(Number(flat(inner))));
  return flat(text);
}

const UNMODELLED: [keys: string, instead: string][] = [
  ["server.jetty server.undertow server.netty", "only Tomcat's limits are imported"],
  [
    "server.tomcat.connection-timeout server.tomcat.keep-alive-timeout server.tomcat.max-keep-alive-requests",
    "an idle connection takes up no place",
  ],
  ["server.shutdown spring.lifecycle", "a pod that is stopped finishes its requests within `termination_grace`"],
  ["spring.datasource.hikari.max-lifetime spring.datasource.hikari.idle-timeout", "connections are not retired by age"],
  ["spring.datasource.hikari.initialization-fail-timeout", "say in `startup` what a start depends on"],
  ["spring.datasource.tomcat spring.datasource.dbcp2 spring.r2dbc", "only HikariCP's pools are imported"],
  ["spring.transaction.default-timeout spring.jdbc.template.query-timeout", "give the database's step a `timeout`"],
  ["spring.config.import spring.cloud.config", "settings from elsewhere are not read"],
  ["spring.mvc.async spring.task.execution", "all work is done on the request's own thread"],
  ["spring.kafka spring.rabbitmq spring.jms spring.cloud.stream", "add messaging under `queues`"],
  ["spring.cache spring.redis spring.data.redis spring.data.mongodb spring.elasticsearch", "add it as a step"],
  [
    "spring.http.client spring.cloud.openfeign spring.cloud.gateway spring.cloud.loadbalancer spring.cloud.circuitbreaker feign ribbon hystrix",
    "put its timeouts and retries on the steps that call",
  ],
];

function listUnmodelled(settings: Settings): void {
  for (const [prefixes, instead] of UNMODELLED) {
    for (const prefix of prefixes.split(" ")) {
      const [first] = settings.under(prefix);
      if (first) settings.log.leaveOut(first.at, `\`${prefix}\`: ${instead}.`);
    }
  }
}
