import type { Counts } from "./pinned.js";

export interface SearchSpace<Check, Breach> {
  /** The fewest instances that each service can have at all. */
  least: Counts;
  /** Where the search for each begins. */
  guess: Counts;
  /** Fleets that ought to be large enough, in the order in which to try them. */
  ample: Counts[];
  /** A fleet holds if it passes them all. */
  checks: Check[];
  firstBreach(counts: Counts, checks: Check[]): Promise<Breach | null>;
}

export type Found<Breach> =
  /** `oneFewer` has what breaks without one of a service's instances, unless it is at its least. */
  | { counts: Counts; oneFewer: Map<string, Breach> }
  /** What broke in each ample fleet. */
  | { counts: null; breaches: Breach[] };

function withCount(counts: Counts, service: string, count: number): Counts {
  return new Map(counts).set(service, count);
}

/** The least number above `failing` that holds, given that `holding` does. Strides out from `guess`, then halves. */
async function leastHolding(
  failing: number,
  holding: number,
  guess: number,
  holds: (count: number) => Promise<boolean>,
): Promise<number> {
  let [low, high, next] = [failing, holding, Math.max(failing + 1, Math.min(guess, holding - 1))];
  for (let stride = Math.max(1, Math.round(guess / 10)); high - low > 1; stride *= 2) {
    const count = low < next && next < high ? next : Math.floor((low + high) / 2);
    const held = await holds(count);
    [low, high, next] = held ? [low, count, count - stride] : [count, high, count + stride];
  }
  return high;
}

/**
 * A fleet that passes every check, and does not with one instance fewer of any service. A fleet that fails shows it in
 * one run, and one that holds takes them all, so the search uses only the checks that have failed before.
 */
export async function fewestInstances<Check, Breach extends { check: Check }>(
  space: SearchSpace<Check, Breach>,
): Promise<Found<Breach>> {
  const hard = space.checks.slice(0, 1);
  const hardFirst = (): Check[] => [...new Set([...hard, ...space.checks])];
  const holds = async (counts: Counts): Promise<boolean> => (await space.firstBreach(counts, hard)) === null;
  let counts: Counts | null = null;
  for (;;) {
    const breaches: Breach[] = [];
    for (const ample of space.ample) {
      const breach = await space.firstBreach(ample, hard);
      if (!breach) break;
      breaches.push(breach);
    }
    const ample = space.ample[breaches.length];
    if (!ample) return { counts: null, breaches };
    counts = await grownTogether(
      await sizedAlone(ample, counts ?? space.least, counts ?? space.guess, holds),
      ample,
      holds,
    );
    const breach = await space.firstBreach(counts, hardFirst());
    if (!breach) return trimmed(counts, space.least, (fewer) => space.firstBreach(fewer, hardFirst()));
    hard.unshift(breach.check);
  }
}

/** Each service with the others ample, so that it alone is what fails. */
async function sizedAlone(
  ample: Counts,
  least: Counts,
  guess: Counts,
  holds: (counts: Counts) => Promise<boolean>,
): Promise<Counts> {
  const sized = [...ample].map(async ([service, most]): Promise<[string, number]> => {
    const failing = Math.min(least.get(service) as number, most) - 1;
    const count = await leastHolding(failing, most, guess.get(service) as number, (tried) =>
      holds(withCount(ample, service, tried)),
    );
    return [service, count];
  });
  return new Map(await Promise.all(sized));
}

/** Alone, each service had the objectives' whole allowance to itself. Together they may all need a little more. */
async function grownTogether(
  alone: Counts,
  ample: Counts,
  holds: (counts: Counts) => Promise<boolean>,
): Promise<Counts> {
  const gapOf = (service: string): number => (ample.get(service) as number) - (alone.get(service) as number);
  const strides = Math.max(0, ...[...alone.keys()].map(gapOf));
  const after = (stride: number): Counts =>
    new Map(
      [...alone].map(([service, count]) => [service, count + Math.ceil((gapOf(service) * stride) / (strides || 1))]),
    );
  return after(await leastHolding(-1, strides, 0, (stride) => holds(after(stride))));
}

async function trimmed<Breach>(
  start: Counts,
  least: Counts,
  breachOf: (counts: Counts) => Promise<Breach | null>,
): Promise<Found<Breach>> {
  for (let counts = start; ;) {
    const before = counts;
    const oneFewer = new Map<string, Breach>();
    for (const [service, count] of before) {
      if (count <= (least.get(service) as number)) continue;
      const fewer = withCount(counts, service, count - 1);
      const breach = await breachOf(fewer);
      if (breach) oneFewer.set(service, breach);
      else counts = fewer;
    }
    if (counts === before) return { counts, oneFewer };
  }
}
