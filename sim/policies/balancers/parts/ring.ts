import { CRC_START, checksum, withByte } from "./crc32.js";
import { Marks } from "./marks.js";

const POINTS_PER_WEIGHT = 160;
/** Past this the points of all hosts are thinned alike, which keeps their shares. NGINX would spend gigabytes. */
const POINTS_MAX = 2 ** 20;
/** A point and its owner are sorted as one double: 32 bits and 21. */
const OWNERS = 2 ** 21;
const RINGS_KEPT = 8;

/** NGINX's ring for consistent hashing. It never changes, so all the proxies of a service can share one. */
export class Ring {
  readonly points: Marks;
  /** The host index for each point. */
  readonly owners: Int32Array;

  /** `weights` is by host index, with 0 for an index that has no host. */
  constructor(readonly weights: readonly number[]) {
    const totalWeight = weights.reduce((sum, weight) => sum + weight, 0);
    const perWeight = Math.min(POINTS_PER_WEIGHT, POINTS_MAX / totalWeight);
    const entries = Float64Array.from(weights.flatMap((weight, index) => entriesOf(index, weight * perWeight))).sort();
    const points = new Uint32Array(entries.length);
    this.owners = new Int32Array(entries.length);
    entries.forEach((entry, position) => {
      points[position] = Math.floor(entry / OWNERS);
      this.owners[position] = entry - points[position] * OWNERS;
    });
    this.points = new Marks(points, 2 ** 32);
  }
}

const recentRings = new Map<string, Ring>();

export function ringOf(weights: readonly number[]): Ring {
  const name = weights.join();
  const ring = recentRings.getOrInsertComputed(name, () => new Ring(weights));
  if (recentRings.size > RINGS_KEPT) recentRings.delete(recentRings.keys().next().value as string);
  return ring;
}

/** Points come from a server's address: instance 0 stands for 10.0.0.1:80, instance 1 for 10.0.0.2:80, and so on. */
function entriesOf(index: number, count: number): number[] {
  const number = index + 1;
  const address = [`10.${number >> 16}.${(number >> 8) & 0xff}.${number & 0xff}`, "80"].join("\0");
  const addressState = [...address].reduce((state, letter) => withByte(state, letter.charCodeAt(0)), CRC_START);
  const entries: number[] = [];
  let point = 0;
  while (entries.length < count) {
    let state = addressState;
    for (let shift = 0; shift < 32; shift += 8) state = withByte(state, point >>> shift);
    point = checksum(state);
    entries.push(point * OWNERS + index);
  }
  return entries;
}
