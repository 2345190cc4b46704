import { createHash } from "node:crypto";
import { LimitError } from "../sim/kernel/errors.js";
import type { Values } from "../sim/scenario/paths.js";
import type { Scenario } from "../sim/scenario/scenario.js";
import type { Head } from "./summary.js";

/** The scenarios that one file gives as values change: what `sweep` and `limit` explore. */
export interface Family {
  variants: string[];
  cases: string[];
  /** Throws a `UserError` that names the value, if the scenario cannot take it. */
  scenarioAt(variant: string, inCase: string, values: Values): Promise<Scenario>;
}

/** The fields that the JSON of every exploration begins with. */
export interface Exploration extends Head {
  /** What a reader must know to take the answer rightly. */
  notes: string[];
  variants: string[];
  cases: string[];
}

export function digestOf(text: string | Uint8Array): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 24);
}

/** A value as it would be typed after `--set PATH=`. */
export function valueText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

export function settingText(values: Values): string {
  return Object.entries(values)
    .map(([path, value]) => `${path}=${valueText(value)}`)
    .join(", ");
}

/** Says which of many scenarios outgrew a limit. Other errors are the same for all of them. */
export function rethrowAt(error: unknown, variant: string, inCase: string, values: Values): never {
  if (!(error instanceof LimitError)) throw error;
  const names = `${variant === "base" ? "" : `, variant "${variant}"`}${inCase === "base" ? "" : `, case "${inCase}"`}`;
  throw new LimitError(`At ${settingText(values)}${names}: ${error.message}`);
}
