import { relative, resolve } from "node:path";
import { UserError } from "../sim/kernel/errors.js";
import { type Document, isMap, valueAt, withValueAt } from "../sim/scenario/paths.js";
import type { Path, Problem } from "../sim/scenario/problems.js";
import { client } from "../sim/scenario/schema/client.js";
import { read } from "../sim/scenario/schema/read.js";
import { type Diagnostic, InputError, type Position } from "./source.js";
import type { readTraffic } from "./traffic/index.js";

/** Each traffic file is read once, however many variants and overrides name it. */
export interface TrafficFiles {
  folder: string;
  read: Map<string, ReturnType<typeof readTraffic>>;
}

interface Written {
  file: string;
  written: Document;
  positionOf(path: Path, atKey?: boolean): Position;
  traffic: TrafficFiles;
}

/** The keys of `rate: { file, ... }`. */
const trafficFile = client.shape.rate.unwrap().options[2].in;

const PART_OF_RATE = new RegExp(`^(clients\\..+\\.rate)\\.(${Object.keys(trafficFile.shape).join("|")})$`);

/** The paths of every `rate: { file }`, under a plain key or a dotted one. */
function trafficPathsIn(node: unknown, path: Path): Path[] {
  if (Array.isArray(node)) return node.flatMap((entry, index) => trafficPathsIn(entry, [...path, index]));
  if (!isMap(node) || path.at(-1) === "options") return [];
  if (/(^|\.)rate$/.test(String(path.at(-1))) && Object.hasOwn(node, "file")) return [path];
  return Object.entries(node).flatMap(([key, entry]) => trafficPathsIn(entry, [...path, key]));
}

/** Every map of dotted paths that begin at the top of the scenario. */
function layersOf(document: Document): Path[] {
  const named = ["cases", "variants"].flatMap((kind) =>
    Object.keys(isMap(document[kind]) ? document[kind] : {}).map((name) => [kind, name]),
  );
  const events = Array.isArray(document.events) ? document.events.map((_, index) => ["events", index, "values"]) : [];
  return [...named, ...events].filter((path) => isMap(valueAt(document, path)));
}

/** Stages have no `file` or `column` left to change, so `clients.web.rate.column: b` becomes a whole `rate`. */
function withWholeRates(written: Document, problems: Problem[]): Document {
  const layers = layersOf(written).map((path) => ({ path, values: valueAt(written, path) as Document }));
  let document = written;
  for (const { path, values } of layers) {
    for (const [dotted, value] of Object.entries(values)) {
      const [, rate, key] = PART_OF_RATE.exec(dotted) ?? [];
      if (rate === undefined) continue;
      const whole = valueAt(document, [...path, rate]) ?? valueAt(written, ["clients", rate.slice(8, -5), "rate"]);
      if (!isMap(whole)) continue;
      const isChangedEarlier = (other: (typeof layers)[number]): boolean =>
        ORDER.indexOf(other.path[0]) < ORDER.indexOf(path[0]) &&
        Object.keys(other.values).some(
          (theirs) => `${theirs}.`.startsWith(`${rate}.`) || rate.startsWith(`${theirs}.`),
        );
      if (!Object.hasOwn(values, rate) && layers.some(isChangedEarlier)) {
        const message = `A case or variant also changes this traffic, so give all of it here: ${rate}: { file, ... }.`;
        problems.push({ path: [...path, dotted], message, atKey: true });
      }
      document = withValueAt(document, [...path, dotted], null);
      document = withValueAt(document, [...path, rate], withValueAt(whole, [key], value));
    }
  }
  return document;
}

const ORDER: Path = ["cases", "variants", "events"];

/** Puts each traffic file's stages in its place, since the simulator reads no files. Throws `InputError`. */
export async function inlineTraffic<T extends Written>(
  source: T,
): Promise<T & { document: Document; warnings: Diagnostic[] }> {
  const problems: Problem[] = [];
  const failures = new Set<Diagnostic>();
  const warnings = new Map<string, Diagnostic>();
  let document = withWholeRates(source.written, problems);
  for (const path of trafficPathsIn(document, [])) {
    const options = read(trafficFile, valueAt(document, path), path, problems);
    if (!options) continue;
    const place = source.positionOf([...path, "file"]);
    try {
      const traffic = await readOnce(source.traffic, options);
      document = withValueAt(document, path, traffic.stages);
      for (const warning of traffic.warnings) warnings.set(JSON.stringify(warning), warning);
    } catch (error) {
      if (error instanceof InputError) for (const diagnostic of error.diagnostics) failures.add(diagnostic);
      else if (error instanceof UserError) failures.add({ ...place, message: error.message });
      else throw error;
    }
  }
  for (const { path, atKey, message } of problems) failures.add({ ...source.positionOf(path, atKey), message });
  if (failures.size > 0) throw new InputError([...failures]);
  return { ...source, document, warnings: [...warnings.values()] };
}

async function readOnce(
  { folder, read: known }: TrafficFiles,
  { file, ...options }: ReturnType<typeof trafficFile.parse>,
): ReturnType<typeof readTraffic> {
  const { readTraffic } = await import("./traffic/index.js");
  const absolute = resolve(folder, file);
  const below = relative(".", absolute);
  const key = JSON.stringify([absolute, options]);
  return known.getOrInsertComputed(key, () =>
    readTraffic(below.startsWith("..") || below === "" ? absolute : below, options),
  );
}
