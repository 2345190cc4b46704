import { resolve } from "node:path";
import { lint } from "../analysis/lints/index.js";
import { plain } from "../input/import/draft.js";
import { Log, startOf } from "../input/import/log.js";
import { mergeParts } from "../input/import/merge.js";
import { type ReadOptions, readParts, readSource } from "../input/import/read.js";
import { type Replay, scenarioBlock } from "../input/import/scenario.js";
import type { Source } from "../input/import/text.js";
import { originOf, withPlaceholders, yamlOf } from "../input/import/write.js";
import { type Diagnostic, InputError } from "../input/source.js";
import { isTrafficFile, readTraffic, type TrafficOptions } from "../input/traffic/index.js";
import { UserError } from "../sim/kernel/errors.js";
import { resolveCells } from "../sim/scenario/cells.js";
import { type Document, valueAt, withValueAt } from "../sim/scenario/paths.js";
import { type Path, ScenarioError } from "../sim/scenario/problems.js";
import type { Scenario } from "../sim/scenario/scenario.js";

export interface ImportOptions extends ReadOptions {
  /** Old names to new ones. Upstreams, workloads and applications of one name become one service. */
  rename?: Record<string, string>;
  /** The service that each traffic file calls, in the order of the files. */
  to?: string[];
  /** How to read the traffic files. */
  traffic?: TrafficOptions;
}

export interface Imported {
  /** The scenario, with comments. */
  yaml: string;
  /** The same as plain data. */
  document: Document;
  /** What affects behaviour and is not modelled, or is modelled differently. */
  leftOut: Diagnostic[];
  /** What the lints find, at the lines of the files that were read. */
  lints: (Diagnostic & { rule: string })[];
  /** What there is to know about the traffic files. */
  warnings: Diagnostic[];
}

const QUEUEING =
  "The service time is proposed from these latencies. They include queueing, so they overstate it: take it from a quiet period if you can.";
const NOTHING =
  "There is nothing to import: no NGINX `upstream` or `proxy_pass`, Deployment, StatefulSet, autoscaler, Spring Boot setting or traffic.";

/** NGINX, Kubernetes, Spring Boot and traffic files as one scenario that runs. Throws `UserError`. */
export async function importFiles(named: string[], options: ImportOptions = {}): Promise<Imported> {
  const files = [...new Map(named.map((file) => [resolve(file), file])).values()];
  if (files.length === 0) throw new UserError("Name at least one file to import.");
  const { sources, replays } = await readFiles(files, options);
  const log = new Log();
  const services = mergeParts(readParts(sources, options, log), options.rename ?? {}, log);
  if (services.length === 0 && replays.length === 0) {
    throw new InputError([...log.leftOut(), { ...startOf(sources[0].file), message: NOTHING }]);
  }
  const draft = withPlaceholders(scenarioBlock(services, replays, log));
  const document = plain(draft) as Document;
  const located = <T extends { path: Path }>({ path, ...rest }: T) => ({
    ...(originOf(draft, path) ?? startOf(files[0])),
    ...rest,
  });
  let scenario: Scenario;
  try {
    scenario = resolveCells(withStages(document, replays))[0].scenario;
  } catch (error) {
    if (!(error instanceof ScenarioError)) throw error;
    throw new InputError(
      error.problems.map(({ path, message }) => located({ path, message: `As \`${path.join(".")}\`: ${message}` })),
    );
  }
  const leftOut = log.leftOut();
  const warnings = replays.flatMap(({ file, traffic }) => [
    ...traffic.warnings,
    ...(traffic.latency ? [{ ...startOf(file), message: QUEUEING }] : []),
  ]);
  const shown = files.map((file) => (file === "-" ? "standard input" : file));
  return { yaml: yamlOf(draft, shown, leftOut), document, leftOut, lints: lint(scenario).map(located), warnings };
}

async function readFiles(files: string[], options: ImportOptions): Promise<{ sources: Source[]; replays: Replay[] }> {
  const [sources, replays]: [Source[], Replay[]] = [[], []];
  const trafficOptions = options.traffic ?? {};
  for (const file of files) {
    // A pipe can be read only once, and a scenario could not replay it.
    const isReplayed = file !== "-" && !/^\/(?:dev|proc)\//.test(file) && (await isTrafficFile(file));
    if (!isReplayed) sources.push(await readSource(file));
    else
      replays.push({
        file,
        options: trafficOptions,
        traffic: await readTraffic(file, trafficOptions),
        to: options.to?.[replays.length],
      });
  }
  if (
    (options.to?.length ?? 0) > replays.length ||
    (replays.length === 0 && Object.values(trafficOptions).some((it) => it !== undefined))
  ) {
    throw new UserError(
      "--to, --column, --dates, --decimal and --counter are for traffic files, and there are too few of those.",
    );
  }
  return { sources, replays };
}

/** The simulator reads no files. */
function withStages(document: Document, replays: Replay[]): Document {
  return Object.keys(document.clients as Document).reduce((inlined, name) => {
    const path = ["clients", name, "rate"];
    const replay = replays.find(({ file }) => resolve(file) === valueAt(document, [...path, "file"]));
    return replay ? withValueAt(inlined, path, replay.traffic.stages) : inlined;
  }, document);
}
