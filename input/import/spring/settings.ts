import { guessed, type Leaf, noted, timeText } from "../draft.js";
import type { Log } from "../log.js";
import { type Layer, type Property, relaxed } from "./files.js";

const PLACEHOLDER = /\$\{([^${}:]*)(?::([^${}]*))?\}/;
const UNITS_MS: Record<string, number> = { ns: 1e-6, us: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

const HINTS: [RegExp, string][] = [
  [/\s#/, " In a properties file a comment needs a line of its own."],
  [/^["']/, " In a properties file quotes are part of the value."],
];

/** How to read one kind of value. `read` gives undefined for a text that is not one. */
export interface Kind<T> {
  wanted: string;
  read(text: string): T | undefined;
  show?(value: T): unknown;
}

export const WHOLE: Kind<number> = {
  wanted: "a whole number",
  read: (text) => (/^[-+]?\d+$/.test(text) ? Number(text) : undefined),
};
export const NUMBER: Kind<number> = {
  wanted: "a number",
  read: (text) => (/^(?:\d+(?:\.\d*)?|\.\d+)[fd]?$/i.test(text) ? Number.parseFloat(text) : undefined),
};
export const FLAG: Kind<boolean> = {
  wanted: "true or false",
  read: (text) => (/^(?:true|on|yes|1)$/i.test(text) ? true : /^(?:false|off|no|0)$/i.test(text) ? false : undefined),
};
export const TEXT: Kind<string> = { wanted: "a text", read: (text) => text };

/** In milliseconds, which is also what a bare number means. */
export const DURATION: Kind<number> = {
  wanted: "a duration such as 500ms, 5s or PT1M",
  show: timeText,
  read(text) {
    const simple = /^\+?(\d+)(ns|us|ms|s|m|h|d)?$/.exec(text.toLowerCase());
    if (simple) return Number(simple[1]) * UNITS_MS[simple[2] ?? "ms"];
    const iso = /^P(?=.*\d)(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?$/i.exec(text);
    return iso
      ? [..."dhms"].reduce((ms, unit, index) => ms + Number(iso[index + 1] ?? 0) * UNITS_MS[unit], 0)
      : undefined;
  },
};

/** A value, and whether the files settle it. */
export interface Setting<T> {
  value: T;
  property: Property;
  /** It comes from the environment, so `value` is only the default. */
  isGuess: boolean;
  leaf: Leaf;
}

/** An application's settings, once its files and profiles are laid over each other. */
export class Settings {
  readonly properties: Layer;

  constructor(
    layers: Layer[],
    readonly log: Log,
  ) {
    this.properties = new Map(layers.flatMap((layer) => [...layer]));
  }

  find(...keys: string[]): Property | undefined {
    return keys.map((key) => this.properties.get(relaxed(key))).find((property) => property?.text.trim());
  }

  /** All whose keys begin with `prefix`. */
  under(prefix: string): Property[] {
    const start = relaxed(prefix);
    return [...this.properties].flatMap(([key, property]) => (key.startsWith(start) ? property : []));
  }

  text(...keys: string[]): string | undefined {
    const property = this.find(...keys);
    return property && this.resolve(property.text).text;
  }

  /** `standard` is the product's default, which stands in for a value that only the environment has. */
  read<T>(property: Property | undefined, kind: Kind<T>, standard: T): Setting<T> | undefined {
    if (!property) return undefined;
    const { text, isGuess } = this.resolve(property.text);
    const value = text === undefined ? standard : kind.read(text);
    if (value === undefined) {
      const hint = HINTS.find(([pattern]) => pattern.test(text ?? ""))?.[1] ?? "";
      return this.log.error(property.at, `\`${property.words.at(-1)}\` must be ${kind.wanted}.${hint}`);
    }
    const shown = kind.show?.(value) ?? value;
    const leaf = isGuess ? guessed(shown, "the environment can set this", property.at) : noted(shown, property.at);
    return { value, property, isGuess, leaf };
  }

  /** Fills in each `${key}` and `${key:default}`, innermost first. The bounds stop keys that refer to each other. */
  private resolve(written: string): { text?: string; isGuess: boolean } {
    let [text, isGuess] = [written.trim(), false];
    for (let round = 0; round < 50 && text.length < 10_000; round++) {
      const match = PLACEHOLDER.exec(text);
      if (!match) return /^@.*@$/.test(text) ? { isGuess: true } : { text, isGuess };
      const known = this.properties.get(relaxed(match[1]))?.text;
      // `threads: ${THREADS:50}` names the environment's variable, though its relaxed name is the key's own.
      const other = known?.includes(match[0]) ? undefined : known;
      const filling = other ?? match[2];
      if (filling === undefined) break;
      isGuess ||= other === undefined;
      text = text.slice(0, match.index) + filling + text.slice(match.index + match[0].length);
    }
    return { isGuess: true };
  }
}
