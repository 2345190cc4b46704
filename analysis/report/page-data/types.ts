import type { EventSpan } from "../../../sim/metrics/run-result.js";
import type { Steps } from "../timeline/buckets.js";
import type { Track } from "../timeline/tracks.js";

/** Where a series begins in the page's pool of values. Its length is the `count` of whatever holds it. */
export type Offset = number;

/** What the page's script is given. */
export interface PageData {
  runs: number;
  /** Best first. */
  variants: string[];
  cases: string[];
  /** What the page opens on: a case, and one or two variants, by their places in the lists above. */
  opening: { case: number; variants: number[] };
  cells: CellData[];
}

export interface CellData {
  variant: number;
  case: number;
  /** The run that `worst` and `replay` show, counted from 0. */
  worstRun: number;
  collapsedRuns: number;
  /** Does the worst run again. */
  command: string;
  events: EventSpan[];
  /** Null for a single run, which is its own mean. */
  mean: TimelineData | null;
  worst: TimelineData;
  replay: ReplayData;
}

export interface TimelineData extends Steps {
  count: number;
  tracks: Track<Offset>[];
}

export interface ReplayData extends Steps {
  count: number;
  clients: { name: string; calls: string; perS: Offset; success: Offset; breaker: BreakerData | null }[];
  queues: { name: string; consumer: string; depth: Offset; ageS: Offset }[];
  services: ServiceData[];
}

export interface BreakerData {
  name: string;
  /** The share of the time, and of the caller's processes, that it was open or on trial. */
  open: Offset;
  refusedPerS: Offset;
}

export interface FleetData {
  up: Offset;
  all: Offset;
  perS: Offset;
}

export interface ServiceData extends FleetData {
  name: string;
  calls: string[];
  /** False for one that only pulls from queues, and so is in no rotation. */
  isCalled: boolean;
  /** What the bar on each instance measures. */
  gauge: string;
  breakers: BreakerData[];
  zones: ZoneData[];
}

export interface ZoneData {
  /** Empty where the scenario has one zone. */
  label: string;
  instances: InstanceData[];
  /** How many more there are than have series of their own. */
  others: number;
  /** Only where there are `others`. */
  fleet: FleetData | null;
}

export interface InstanceData {
  index: number;
  group: string | null;
  /** A place in `STATES`. */
  state: Offset;
  ejected: Offset;
  gauge: Offset;
  queue: Offset;
  perS: Offset;
}
