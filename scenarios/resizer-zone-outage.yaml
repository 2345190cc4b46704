name: resizer-zone-outage
description: An image resizer loses one of three zones. Which policy keeps uploads working, and at what load does none?
duration: 10m
interval: 2s                            # the width of a point on the timelines; no figure depends on it
zones: [a, b, c]

clients:
  uploads:
    call: resizer
    rate: 26/s
    size: { p50: 1, p99: 4 }            # a big photo costs more CPU and more memory, on every retry too
    timeout: 15s
    retry: { attempts: 3, backoff: 1s, jitter: full }

services:
  resizer:
    instances: 12                       # dealt round the zones: 0 in a, 1 in b, 2 in c, 3 in a ...
    cores: 2
    steps: [{ cpu: 400ms }]
    memory: { limit: 2Gi, base: 300Mi, per_request: 40Mi }
    startup: 20s
    health: { memory_above: 80% }       # what a probe is told; nothing asks until a variant adds a health check

events:
  - { name: outage, at: 2m, for: 3m, do: blackhole, zone: b }

variants:                               # what we might ship; `base` is no protection
  passive-checks:
    services.resizer.proxy: { preset: nginx, connect_timeout: 1s }
  health-check:
    services.resizer.proxy.health_check: { interval: 3s, timeout: 1s }
  slow-start:
    services.resizer.proxy: { health_check: { interval: 3s, timeout: 1s }, slow_start: 30s }
  client-breaker:
    clients.uploads.breaker: { type: rate, threshold: 50%, window: 100, open_for: 10s }

cases:                                  # what might happen; `base` is the outage at the usual load
  calm: { events: [] }
  busy: { load: 1.3 }

slo:
  - uploads.success_rate >= 99.5%
  - uploads.p99 < 5s
