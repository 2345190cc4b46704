import { checkScenario } from "./checks/index.js";
import { applyValues, type Overridden, traceProblem } from "./overrides.js";
import { type Document, isMap, locate, type Values, valueAt } from "./paths.js";
import { type Path, type Problem, ScenarioError, suggest } from "./problems.js";
import { type Group, lengthOfMs, type Scenario, type ScenarioEvent, type Window } from "./scenario.js";
import { type DocumentConfig, document as documentSchema } from "./schema/document.js";
import { readName } from "./schema/fields.js";
import { read } from "./schema/read.js";
import { withNamesOf } from "./schema/references.js";
import type { Objective } from "./schema/rule.js";
import { FLEET_KEYS, type GroupConfig, type ServiceConfig, service as serviceSchema } from "./schema/service.js";
import { changesAt, whyFixed } from "./settings.js";
import { ValueError } from "./units.js";

const BUCKETS_BY_DEFAULT = 600;
const DRAIN_MIN_MS = 600_000;

/** Reads one document as it stands, leaving its variants and cases aside. Throws `ScenarioError` with every problem. */
export function parseScenario(document: Document): Scenario {
  const problems: Problem[] = [];
  const scenario = build(document, problems);
  if (scenario) {
    for (const [index, event] of scenario.events.entries()) {
      if (event.do === "set") resolveSet(document, scenario, index, event.values, problems);
    }
  }
  if (scenario && problems.length === 0) problems.push(...checkScenario(scenario));
  if (!scenario || problems.length > 0) throw new ScenarioError(problems);
  return scenario;
}

function build(document: Document, problems: Problem[]): Scenario | null {
  return withNamesOf(document, () => {
    checkOwnNames(document, problems);
    const config = read(documentSchema, document, [], problems);
    if (!config) return null;
    const { variants: _variants, cases: _cases, ...rest } = config;
    const services = Object.entries(config.services).map(([name, service]) => {
      return [name, { ...service, groups: groupsOf(document, name, service, problems) }];
    });
    const events = config.events.map((_, index) => resolveEvent(document, config, index, problems));
    return {
      ...rest,
      drain: config.drain ?? Math.max(config.duration, DRAIN_MIN_MS),
      interval: config.interval ?? Math.ceil(config.duration / 1000 / BUCKETS_BY_DEFAULT) * 1000,
      services: Object.fromEntries(services),
      events,
      slo: config.slo.map((rule, index) => ({
        ...rule,
        window: windowOf(rule, config, events, ["slo", index], problems),
      })),
      placeholders: Object.keys(config.placeholders).filter((dotted) =>
        stillHolds(document, dotted, config.placeholders[dotted]),
      ),
    };
  });
}

/** The names that stand as keys of a map. */
function checkOwnNames(document: Document, problems: Problem[]): void {
  const maps: Path[] = [["clients"], ["services"], ["queues"], ["variants"], ["cases"], ["alerts"]];
  for (const service of Object.keys(isMap(document.services) ? document.services : {})) {
    maps.push(["services", service, "endpoints"], ["services", service, "pools"]);
  }
  for (const path of maps) {
    const map = valueAt(document, path);
    for (const key of Object.keys(isMap(map) ? map : {})) {
      try {
        readName(key);
      } catch (error) {
        problems.push({ path: [...path, key], message: (error as ValueError).message, atKey: true });
      }
    }
  }
}

function writtenGroups({ instances }: ServiceConfig): GroupConfig[] {
  if (typeof instances === "number") return [{ count: instances, weight: 1, backup: false }];
  return instances.length > 0 ? instances : [{ count: 0, weight: 1, backup: false }];
}

function groupsOf(document: Document, name: string, service: ServiceConfig, problems: Problem[]): Group[] {
  return writtenGroups(service).map((group, index) => {
    const layer = { values: group.values, from: ["services", name, "instances", index, "values"] };
    return { ...group, config: group.values ? versionOf(document, name, service, [layer], problems) : service };
  });
}

/** A service's keys with layers of `values` over them. */
function versionOf(
  document: Document,
  name: string,
  service: ServiceConfig,
  layers: { values?: Values; from: Path }[],
  problems: Problem[],
): ServiceConfig {
  const at = ["services", name];
  let overridden: Overridden = { document, sources: [] };
  for (const { values, from } of layers) overridden = applyValues(overridden, values ?? {}, from, problems, at);
  for (const { path, from } of overridden.sources) {
    if (!FLEET_KEYS.includes(String(path[2]))) continue;
    problems.push({
      path: from,
      message: `\`${path[2]}\` belongs to the whole service, so \`values\` cannot change it.`,
      atKey: true,
    });
  }
  const found: Problem[] = [];
  // Groups are the service's business; leaving them out keeps a scenario with many from growing as their square.
  const version = read(serviceSchema, { ...(valueAt(overridden.document, at) as Document), instances: 0 }, at, found);
  problems.push(...found.map((problem) => traceProblem(problem, overridden) ?? problem));
  return version ?? service;
}

function resolveEvent(document: Document, config: DocumentConfig, index: number, problems: Problem[]): ScenarioEvent {
  const written = config.events[index];
  const event: ScenarioEvent = { ...written, label: written.name ?? written.do, configs: [], changes: [] };
  if (event.do !== "scale" && event.do !== "deploy") return event;
  const names = Object.keys(config.services);
  const name = event.service ?? (names.length === 1 ? names[0] : undefined);
  if (name === undefined) {
    problems.push({ path: ["events", index], message: `Say which \`service\` to ${event.do}.${suggest("", names)}` });
    return event;
  }
  event.service = name;
  if (event.do === "deploy") {
    event.configs = writtenGroups(config.services[name]).map((group, at) => {
      const layers = [
        { values: group.values, from: ["services", name, "instances", at, "values"] },
        { values: event.values, from: ["events", index, "values"] },
      ];
      return versionOf(document, name, config.services[name], layers, problems);
    });
  }
  return event;
}

function resolveSet(document: Document, scenario: Scenario, index: number, values: Values, problems: Problem[]): void {
  const found: Problem[] = [];
  const from = ["events", index, "values"];
  const overridden = applyValues({ document, sources: [] }, values, from, found);
  const after = build(overridden.document, found);
  if (after && found.length === 0 && checkScenario(scenario).length === 0) found.push(...checkScenario(after));
  problems.push(...found.map((problem) => traceProblem(problem, overridden) ?? { ...problem, path: from }));
  if (!after || found.length > 0) return;
  for (const source of overridden.sources) {
    const changes = changesAt(scenario, after, source.path);
    if (changes) scenario.events[index].changes.push(...changes);
    else problems.push({ path: source.from, message: whyFixed(source.path), atKey: true });
  }
}

function windowOf(
  { during }: Objective,
  config: DocumentConfig,
  events: ScenarioEvent[],
  at: Path,
  problems: Problem[],
): Window {
  const counted = { fromMs: config.warmup, toMs: config.duration };
  const clip = (fromMs: number, toMs: number): Window => ({
    fromMs: Math.max(fromMs, counted.fromMs),
    toMs: Math.min(toMs, counted.toMs),
  });
  if (!during) return counted;
  if (!("event" in during)) return clip(during.fromMs, during.toMs);
  const event = events.find(({ name }) => name === during.event);
  if (event?.at !== undefined) return clip(event.at, event.at + (lengthOfMs(event) || Infinity));
  const names = events.flatMap(({ name }) => name ?? []);
  const message = event
    ? `"${during.event}" follows an alert, so its time is not known beforehand. Use FROM..TO.`
    : `Unknown event "${during.event}".${suggest(during.event, names)}`;
  problems.push({ path: at, message });
  return counted;
}

function stillHolds(document: Document, dotted: string, guess: unknown): boolean {
  try {
    return JSON.stringify(valueAt(document, locate(document, dotted))) === JSON.stringify(guess);
  } catch (error) {
    if (error instanceof ValueError) return false;
    throw error;
  }
}
