import type { CauseName } from "../../../sim/metrics/outcomes.js";

/** Okabe and Ito's colours, which stay apart under the common kinds of colour blindness, and two of Paul Tol's. */
export const COLORS = {
  blue: "#0072b2",
  orange: "#e69f00",
  green: "#009e73",
  red: "#d55e00",
  sky: "#56b4e9",
  pink: "#cc79a7",
  yellow: "#f0e442",
  wine: "#aa4499",
  olive: "#999933",
  grey: "#8b94a3",
} as const;

const SERIES = (["blue", "orange", "green", "pink", "sky", "red", "olive", "grey"] as const).map(
  (name) => COLORS[name],
);

/** The colour of the nth line or variant. After eight they repeat. */
export function seriesColor(index: number): string {
  return SERIES[index % SERIES.length];
}

/** Blue against orange-red, since green against red is the pair that most often fails. */
export const HOLDS_COLOR = COLORS.blue;
export const BROKEN_COLOR = COLORS.red;
export const FAULT_COLOR = COLORS.grey;
export const FAULT_OPACITY = 0.2;

/** A cause has the same colour in every chart. Blue is kept for successes, and green would be read as one. */
export const CAUSE_COLORS: Record<CauseName, string> = {
  timeout: COLORS.red,
  refused: COLORS.orange,
  reset: COLORS.wine,
  error: "#882255",
  queue_full: "#8c510a",
  queue_timeout: "#d8b365",
  rate_limited: "#55606e",
  shed: COLORS.olive,
  breaker_open: COLORS.yellow,
  no_upstream: "#5544aa",
  pool_timeout: COLORS.pink,
  unfinished: "#999999",
};
export const OK_COLOR = "#a9d3ee";
export const DEGRADED_COLOR = "#5fa3cf";

export const STATE_COLORS = {
  up: COLORS.blue,
  impaired: COLORS.pink,
  starting: COLORS.yellow,
  down: "#666666",
  killed: "#cc3311",
  ejected: COLORS.orange,
} as const;
