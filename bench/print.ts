export type Target = { atLeast: number } | { atMost: number };

const LABEL_WIDTH = 58;

export function heading(text: string): void {
  console.log(`\n${text}`);
}

/** Prints a figure, and beside it the target that it meets or misses. */
export function figure(label: string, value: number, unit: string, target?: Target): void {
  const shown = value >= 1000 ? Math.round(value).toLocaleString("en-US") : value.toPrecision(3);
  console.log(
    `  ${label.padEnd(LABEL_WIDTH)}${shown.padStart(11)} ${unit.padEnd(8)}${verdictOn(value, target)}`.trimEnd(),
  );
}

export function skipped(what: string, needs: string): void {
  console.log(`  ${what} is left out: it needs ${needs}.`);
}

function verdictOn(value: number, target?: Target): string {
  if (!target) return "";
  if ("atLeast" in target) return `${value >= target.atLeast ? "meets" : "MISSES"} >= ${target.atLeast}`;
  return `${value <= target.atMost ? "meets" : "MISSES"} <= ${target.atMost}`;
}
