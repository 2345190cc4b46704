import { ANSWERED, type Balancer, type Peer, type Pool } from "brownout-sim";

/**
 * Of two peers drawn at random, picks the one whose recent latency, times its open attempts, is lower. A slow answer
 * counts in full at once and fades over `decay_ms`, so a peer that turns slow is left quickly and tried again later.
 */
export function peakEwma(options: Record<string, unknown>, pool: Pool): Balancer {
  const decayMs = Number(options.decay_ms ?? 10_000);
  const latencies = new WeakMap<Peer, { ms: number; atMs: number }>();
  const eligible: Peer[] = [];

  function keptSince(atMs: number): number {
    return Math.exp((atMs - pool.nowMs) / decayMs);
  }

  function costOf(peer: Peer): number {
    const latency = latencies.get(peer);
    const ms = latency ? latency.ms * keptSince(latency.atMs) : 0;
    return ((1 + ms) * (1 + peer.conns)) / (peer.host.weight * peer.rampPercent);
  }

  return {
    pick(attempt) {
      const first = eligible[Math.floor(pool.random(attempt, 0) * eligible.length)];
      const second = eligible[Math.floor(pool.random(attempt, 1) * eligible.length)];
      return costOf(second) < costOf(first) ? second : first;
    },
    changed(peer) {
      const position = eligible.indexOf(peer);
      if (peer.eligible && position < 0) eligible.push(peer);
      if (!peer.eligible && position >= 0) eligible.splice(position, 1);
    },
    closed(peer, verdict, startedMs) {
      const tookMs = pool.nowMs - startedMs;
      const { ms, atMs } = latencies.get(peer) ?? { ms: 0, atMs: 0 };
      // A quick failure must not make a peer look fast.
      if (verdict !== ANSWERED && tookMs < ms) return;
      const kept = tookMs > ms ? 0 : keptSince(atMs);
      latencies.set(peer, { ms: kept * ms + (1 - kept) * tookMs, atMs: pool.nowMs });
    },
  };
}
