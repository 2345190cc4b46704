import { range, sum } from "d3-array";

/** Erlang B: the share of arrivals that find all `servers` busy, with no queue. `offered` is rate times mean time. */
export function erlangB(servers, offered) {
  return range(1, servers + 1).reduce((loss, count) => (offered * loss) / (count + offered * loss), 1);
}

/** Erlang C: the share of arrivals that wait. */
export function erlangC(servers, offered) {
  const loss = erlangB(servers, offered);
  return loss / (1 - (offered / servers) * (1 - loss));
}

/** M/M/c: mean time in the system, in units of the mean service time. */
export function mmcTime(servers, offered) {
  return 1 + erlangC(servers, offered) / (servers - offered);
}

/** M/M/c/K, where `places` counts those in service. */
export function mmck(servers, places, offered) {
  const weights = [1];
  for (let count = 1; count <= places; count++) weights.push((weights.at(-1) * offered) / Math.min(count, servers));
  const loss = weights[places] / sum(weights);
  return { loss, time: sum(weights, (weight, count) => weight * count) / sum(weights) / (offered * (1 - loss)) };
}

/** Mean value analysis of `users` who think and then visit each station once. */
export function closedLoop(users, think, demands) {
  let queued = demands.map(() => 0);
  let result = { throughput: 0, time: 0 };
  for (let count = 1; count <= users; count++) {
    const times = demands.map((demand, station) => demand * (1 + queued[station]));
    result = { throughput: count / (think + sum(times)), time: sum(times) };
    queued = times.map((time) => time * result.throughput);
  }
  return result;
}

/** Mitzenmacher's limit for many servers, each arrival joining the shorter of two queues. */
export function twoChoicesTime(utilisation) {
  return sum(range(1, 20), (depth) => utilisation ** (2 ** depth - 2));
}

/** Where a rising function passes 0. */
export function rootOf(rising, low, high) {
  const middle = (low + high) / 2;
  if (high - low < 1e-12 * high) return middle;
  return rising(middle) > 0 ? rootOf(rising, low, middle) : rootOf(rising, middle, high);
}

/** G/M/1: mean time in the system, from the Laplace transform of the gaps between arrivals, all in service times. */
export function gm1Time(transform) {
  return 1 / (1 - rootOf((busy) => busy - transform(1 - busy), 0, 0.999));
}

export function zipfShares(count, skew) {
  const weights = range(1, count + 1).map((rank) => rank ** -skew);
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}

/** Che's approximation: an LRU cache behaves as if every entry lasted one fixed time after its last use. */
export function cheHitRate(shares, entries) {
  const presence = (share, time) => 1 - Math.exp(-share * time);
  const time = rootOf((each) => sum(shares, (share) => presence(share, each)) - entries, 0, 1e9);
  return sum(shares, (share) => share * presence(share, time));
}
