name: breaker-policies
description: Every kind of breaker against a crash, a hang, a slow zone and an overload. Which helps with which?
duration: 3m
interval: 2s
runs: 5
zones: [a, b, c]

clients:
  users:
    call: api
    rate: 100/s
    count: 2                            # two processes, each with a breaker of its own
    timeout: 2s

services:
  api:
    instances: 6
    workers: 4
    time: { p50: 100ms, p99: 400ms }    # about 200/s in all, and 134/s with a zone gone
    startup: 5s
    proxy: { timeout: 1s }              # shorter than the client's, or the proxy would never see a hang as a failure

variants:
  # In the caller. These cover the whole service: they cannot tell a bad instance from a good one.
  consecutive:
    clients.users.breaker: { type: consecutive, failures: 5, open_for: 5s }
  failure-rate:                         # Resilience4j
    clients.users.breaker: { type: rate, threshold: 50%, window: 100, open_for: 5s }
  adaptive:                             # the SRE book's client-side throttling
    clients.users.breaker: { type: adaptive, k: 2, window: 30s }

  # In the proxy. These take single instances out of rotation.
  passive:                              # NGINX: a failure locks the instance out, and the request tries another
    services.api.proxy: { preset: nginx, connect_timeout: 1s, timeout: 1s }
  health-check:                         # NGINX Plus: probes, which here take no worker and so miss slowness
    services.api.proxy.health_check: { interval: 3s, timeout: 1s }
  outlier:                              # Envoy: its default cap of 10% would eject none of six
    services.api.proxy.outlier: { max_ejection_percent: 50, base_ejection_time: 10s }

  # In the instance: refuse what cannot be served in time.
  short-queue:
    services.api.queue: { limit: 8 }

cases:                                  # `base` is a calm day
  crash:
    events: [{ name: crash, at: 30s, for: 1m, do: crash, zone: b }]
  hang:
    events: [{ name: hang, at: 30s, for: 1m, do: hang, zone: b }]
  slow-zone:
    events: [{ name: slow, at: 30s, for: 1m, do: slow, factor: 5, zone: b }]
  overload:
    events: [{ name: overload, at: 30s, for: 1m, do: set, values: { load: 3 } }]

slo:
  - users.success_rate >= 98%
