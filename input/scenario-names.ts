import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The package finds itself by name, which works from its sources, from its build and once installed. */
const PACKAGE_FOLDER = dirname(createRequire(import.meta.url).resolve("brownout-sim/package.json"));

const SHIPPED_FOLDER = join(PACKAGE_FOLDER, "scenarios");

/** The scenarios that come with the package, in alphabetical order. */
export function shippedNames(): string[] {
  const files = readdirSync(SHIPPED_FOLDER).filter((file) => file.endsWith(".yaml"));
  return files.map((file) => file.slice(0, -".yaml".length)).sort();
}

export function shippedFile(name: string): string {
  return join(SHIPPED_FOLDER, `${name}.yaml`);
}
