import { type Document, isMap } from "../paths.js";
import { quote, suggest } from "../problems.js";
import { ValueError } from "../units.js";
import { field, readName } from "./fields.js";

/** What a document declares. It is gathered before the schema runs, so that bad names are reported with all else. */
export interface Declared {
  zones: string[];
  clients: string[];
  services: string[];
  queues: string[];
  /** Services, `service/endpoint` pairs and queues. */
  targets: string[];
  alerts: string[];
}

export const DEFAULT_ZONE = "default";
export const NO_ZONE = "none";

function keysOf(value: unknown): string[] {
  return isMap(value) ? Object.keys(value) : [];
}

function declaredIn(document: Document): Declared {
  const services = Object.entries(isMap(document.services) ? document.services : {});
  const endpoints = services.flatMap(([service, config]) =>
    keysOf(isMap(config) ? config.endpoints : null).map((endpoint) => `${service}/${endpoint}`),
  );
  return {
    zones: Array.isArray(document.zones) ? document.zones.map(String) : [DEFAULT_ZONE],
    clients: keysOf(document.clients),
    services: keysOf(document.services),
    queues: keysOf(document.queues),
    targets: [...keysOf(document.services), ...endpoints, ...keysOf(document.queues)],
    alerts: keysOf(document.alerts),
  };
}

let declared = declaredIn({});

/** Zod gives a field no view of the rest of its document, so the names are held here while `parse` runs. */
export function withNamesOf<T>(document: Document, parse: () => T): T {
  const outer = declared;
  declared = declaredIn(document);
  try {
    return parse();
  } finally {
    declared = outer;
  }
}

export function declaredNames(): Declared {
  return declared;
}

function reference(what: string, choices: () => string[]) {
  const read = (value: unknown): string => {
    const name = readName(value);
    if (choices().includes(name)) return name;
    throw new ValueError(`Unknown ${what} ${quote(name)}.${suggest(name, choices())}`);
  };
  return field(read, { type: ["string", "number"], title: what });
}

export const target = reference("service, endpoint or queue", () => declared.targets);
export const serviceName = reference("service", () => declared.services);
export const alertName = reference("alert", () => declared.alerts);
export const zoneName = reference("zone", () => declared.zones);
export const zoneOrNone = reference("zone", () => [...declared.zones, NO_ZONE]);
