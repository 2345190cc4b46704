import type { Position } from "../../source.js";
import { type Property, relaxed } from "./files.js";
import { type Kind, type Setting, type Settings, TEXT } from "./settings.js";

interface Entry {
  name: string;
  at: Position;
  properties: Map<string, Property>;
}

/** The `instances` or the `configs` of one of Resilience4j's modules. */
export function entriesOf(settings: Settings, module: string, ...sections: string[]): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (const property of sections.flatMap((section) => settings.under(`resilience4j.${module}.${section}`))) {
    const [name, ...rest] = property.words.slice(3);
    if (rest.length === 0) continue;
    const entry = entries.getOrInsertComputed(relaxed(name), () => ({ name, at: property.at, properties: new Map() }));
    entry.properties.set(relaxed(rest.join("")), property);
  }
  return entries;
}

/** One instance of a module, with what it inherits. Whatever is never asked for is listed as left out. */
export class Instance {
  readonly at: Position;
  private readonly properties = new Map<string, Property>();
  private readonly asked = new Set(["baseconfig"]);

  constructor(
    entry: Entry,
    configs: Map<string, Entry>,
    isBreaker: boolean,
    private readonly settings: Settings,
  ) {
    this.at = entry.at;
    const chain = new Set([entry]);
    for (const link of chain) {
      for (const [key, property] of link.properties) if (!this.properties.has(key)) this.properties.set(key, property);
      const written = link.properties.get("baseconfig");
      const name = settings.read(written, TEXT, "default")?.value;
      // A breaker also finds a config of its own name, and its named configs do not build on `default`.
      const implied = !isBreaker ? ["default"] : link === entry ? [relaxed(entry.name), "default"] : [];
      const base = (name ? [relaxed(name)] : implied).map((key) => configs.get(key)).find(Boolean);
      if (written && name && !base)
        settings.log.error(written.at, "No entry of `configs` has the name of this `baseConfig`.");
      if (written && base && chain.has(base)) settings.log.error(written.at, "These `baseConfig`s go round in a loop.");
      if (base) chain.add(base);
    }
  }

  get<T>(key: string, kind: Kind<T>, standard: T): Setting<T> | undefined {
    this.asked.add(relaxed(key));
    return this.settings.read(this.properties.get(relaxed(key)), kind, standard);
  }

  leaveOut(setting: Setting<unknown> | undefined, message: string): void {
    if (setting) this.settings.log.leaveOut(setting.property.at, message);
  }

  listUnasked(): void {
    for (const [key, { words, at }] of this.properties) {
      if (this.asked.has(key) || HARMLESS.test(key)) continue;
      const why = /exception|predicate/.test(key)
        ? "failures have no Java class, so all count alike"
        : "this is not modelled";
      this.settings.log.leaveOut(at, `\`${words.at(-1)?.slice(0, 60)}\`: ${why}.`);
    }
  }
}

/** Monitoring, and what makes no difference while calls keep coming. */
const HARMLESS =
  /^(?:eventconsumerbuffersize|registerhealthindicator|writablestacktraceenabled|automatictransition|failaftermaxattempts|cancelrunningfuture)/;
