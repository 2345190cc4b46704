import seedrandom from "seedrandom";

/** A seeded sequence of random numbers that belongs to one component. */
export interface Stream {
  int32(): number;
}

/** Streams with different names are independent, so adding a component does not disturb the others. */
export function stream(seed: number, name: string): Stream {
  return seedrandom.alea(`${seed}/${name}`);
}

/** A fixed number that sets one kind of draw apart from all others. */
export function saltOf(name: string): number {
  return seedrandom.alea(name).int32();
}

/**
 * A draw that depends only on a request's own number and on what it is drawn for. That is what pairs the variants of
 * a run: a request is the same size and takes the same time whatever happened to the requests before it.
 * The shifts and multipliers are those of MurmurHash3's finaliser.
 */
export function draw(id: number, salt: number): number {
  let bits = id ^ salt;
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16);
}

/** The number for the `nth` attempt or repetition. The first keeps `id`, so it is the same with and without retries. */
export function nthId(id: number, salt: number, nth: number): number {
  return nth === 0 ? id : draw(draw(id, salt), nth);
}

/** Maps 32 random bits to a number strictly between 0 and 1. */
export function unit(bits: number): number {
  return (bits + 2147483648.5) * 2 ** -32;
}

/** Run 0 has the scenario's own seed, so `--seed S --runs 1` replays any run; neighbouring seeds share no run. */
export function seedOfRun(seed: number, run: number): number {
  return seed + run * 1_000_003;
}
